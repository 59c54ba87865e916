// Package team tests what several people and their CI need to share a fleet: commits, holds, flags for an incident, and steps between nodes.
package team

import (
	"testing"

	"waggle/tests/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
