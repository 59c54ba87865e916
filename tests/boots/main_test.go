// Package boots tests trial boots, and the check for room.
package boots

import (
	"testing"

	"waggle/tests/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
