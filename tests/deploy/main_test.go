package deploy

import (
	"flag"
	"testing"

	"waggle/tests/awktest"
	"waggle/tests/lab"
)

// TestMain fixes the seed of the property test. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	awktest.PutOnPath()
	lab.Main(m)
}
