package nixeval

import "runtime"

const (
	mebibyte = 1 << 20
	// What a Nix process takes before its first node, for a small NixOS system,
	// and for reading only such a node's deployment options.
	processCost    = 512 * mebibyte
	systemCost     = 640 * mebibyte
	deploymentCost = 128 * mebibyte

	// heapVariable sets the size up to which Nix collects no garbage, which
	// otherwise takes a quarter of its time. Unused heap costs no memory.
	heapVariable = "GC_INITIAL_HEAP_SIZE"
	largestHeap  = 2048 * mebibyte
)

// share is how an evaluation is divided.
type share struct {
	workers int
	// limit is how many nodes of the module system one process evaluates.
	limit int
	// heap is the value for heapVariable, or zero to leave it.
	heap int64
}

func (e *Evaluator) shareOut(kind recordKind, nodes int) share {
	s := divide(kind, nodes, runtime.GOMAXPROCS(0), freeMemory(), e.options.EvalNodeLimit)
	if e.sawPlain.Load() && !e.sawModular.Load() {
		// Such nodes take less time than a process takes to start.
		s.workers, s.heap = 1, 0
	}
	return s
}

// divide fits the work into three quarters of the free memory.
func divide(kind recordKind, nodes, cores int, free int64, nodeLimit int) share {
	cost, worthAProcess := int64(systemCost), 1
	if kind == nodeRecord {
		cost, worthAProcess = deploymentCost, 4
	}
	budget := free / 4 * 3
	workers := min(cores, nodes/worthAProcess, int(budget/(processCost+2*cost)))
	if nodeLimit > 0 {
		workers = min(workers, nodeLimit)
	}
	workers = max(1, workers)

	each := budget / int64(workers)
	s := share{workers: workers, limit: max(1, int((each-processCost)/cost)), heap: min(each/2, largestHeap)}
	if nodeLimit > 0 {
		s.limit = nodeLimit / workers
	}
	return s
}
