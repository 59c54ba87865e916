package model

import (
	"testing"

	"waggle/tests/awktest"
	"waggle/tests/lab"
)

func TestMain(m *testing.M) {
	awktest.PutOnPath()
	lab.Main(m)
}
