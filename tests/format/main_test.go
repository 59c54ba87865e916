package format

import (
	"testing"

	"waggle/tests/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
