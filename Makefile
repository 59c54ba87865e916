# docs/testing.md describes these targets.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
DIST = dist
RELEASE = -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
CASES = 1000
HISTORIES = 100000
SEED = 1
AT_ONCE = 6
BENCH = .
ROUNDS = 3
# make test runs on gawk 5.2, and its tests of the awk programs on these too.
DEBIAN_AWKS = mawk busybox original-awk
NEWER_AWKS = gawk-5.3.2 gawk-5.4
# These vary the shell.
SHELL_TESTS = ^TestAScript|^TestAShortScript|^TestTheScheduler//^(bash|busybox|mksh)
# These ask nothing more of awk than the other tests do.
NOT_ABOUT_AWK = ^TestAScript|^TestAShortScript|^TestTheScheduler$$
AS_ROOT = -exec "'$(CURDIR)/tests/setup/as-root.sh'"
# Lab tests mostly wait, so more of them run at once than there are cores.
LAB_TEST = go test $(AS_ROOT) -count=1 -parallel 4 -timeout 20m $(TESTFLAGS)

.PHONY: build setup quick test test-newest test-evaluator test-nix test-nix-2.26 test-awks test-base test-vm model soak bench demo recording lint dist

build:
	go build ./cmd/waggle

setup:
	@tests/setup/packages.sh
	@go mod download

quick:
	go test $(TESTFLAGS) -skip '$(SHELL_TESTS)|^TestEveryAwk' $$(go list ./... | grep -Ev '^waggle/(tests|nixeval)') ./tests/format

test: setup
	go test -count=1 $(TESTFLAGS) $$(go list ./... | grep -v '^waggle/tests')
	$(LAB_TEST) ./tests/...
	@test -d "$${WAGGLE_TEST_NIXPKGS:-$${XDG_CACHE_HOME:-$$HOME/.cache}/waggle-tests/nixpkgs}/lib" || \
		echo "SKIPPED: every test of the module system, as nixpkgs could not be fetched. Set WAGGLE_TEST_NIXPKGS to a checkout of it."

test-newest: setup
	nix=$$(tests/setup/unpack.sh nix-testing) && ssh=$$(tests/setup/unpack.sh openssh-testing) && \
		WAGGLE_TEST_NIX=$$nix WAGGLE_TEST_SSH=$$ssh $(MAKE) test

test-nix-2.26: setup
	nix=$$(tests/setup/unpack.sh nix-2.26) && WAGGLE_TEST_NIX=$$nix $(MAKE) test-evaluator

test-evaluator: setup
	go test -count=1 $(TESTFLAGS) ./nixeval ./nix ./cmd/...

# The tests that depend most on the version of Nix. Those that vary the shell do not.
test-nix: test-evaluator
	$(LAB_TEST) -skip 'UnderEveryShell' ./tests/ship ./tests/colmena

test-awks: $(NEWER_AWKS:%=test-awk-%) $(DEBIAN_AWKS:%=test-life-%)

test-awk-%: setup test-life-%
	awk=$$(tests/setup/awk.sh $*) && WAGGLE_TEST_AWK="$$awk" go test -count=1 $(TESTFLAGS) -skip '$(NOT_ABOUT_AWK)' ./codegen ./graph

test-life-%: setup
	awk=$$(tests/setup/awk.sh $*) && \
		WAGGLE_TEST_AWK="$$awk" RAPID_CHECKS=10 $(LAB_TEST) -run 'TestTheLife|Awk|TestScriptOrders' ./tests/life ./tests/deploy

test-base: setup
	base=$$(tests/setup/unpack.sh base-testing) && \
		go test -exec "'$(CURDIR)/tests/setup/as-root.sh' '$(CURDIR)/tests/setup/on-testing.sh' '$$base'" -count=1 $(TESTFLAGS) ./tests/life

test-vm: setup
	WAGGLE_TEST_VM=1 $(LAB_TEST) -parallel 3 -timeout 120m -v ./tests/vm

model: setup
	WAGGLE_MODEL=$(HISTORIES) WAGGLE_MODEL_SEED=$(SEED) go test -count=1 -timeout 0 -v -run TestModel ./tests/model

soak: setup
	WAGGLE_SOAK=$(CASES) WAGGLE_SOAK_SEED=$(SEED) $(LAB_TEST) -parallel $(AT_ONCE) -timeout 0 -v -run TestSoak ./tests/soak

bench: setup
	go test $(AS_ROOT) -run '^$$' -bench '$(BENCH)' -benchtime $(ROUNDS)x -timeout 120m ./tests/bench

demo: setup
	@go run $(AS_ROOT) ./tests/demo

recording: setup
	WAGGLE_RECORDING="$(CURDIR)/docs/live-view.svg" $(LAB_TEST) -run TestRecord ./tests/recording

lint:
	@tests/setup/packages.sh lint
	go vet ./...
	linter=$$(tests/setup/golangci-lint.sh) && "$$linter" run ./...
	git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck -s sh

dist:
	mkdir -p $(DIST)
	rm -f $(DIST)/waggle-*.tar.gz
	CGO_ENABLED=0 go run $(RELEASE) ./cmd/waggle man >$(DIST)/waggle.1
	set -e; for platform in $(PLATFORMS); do \
		name=waggle-$(VERSION)-$$platform; \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} \
			go build $(RELEASE) -o $(DIST)/$$name/waggle ./cmd/waggle; \
		cp -R LICENSE README.md $(DIST)/waggle.1 cmd/waggle/completions $(DIST)/$$name; \
		tar -czf $(DIST)/$$name.tar.gz -C $(DIST) $$name; \
		rm -r $(DIST)/$$name; \
	done
	rm $(DIST)/waggle.1
	cd $(DIST) && $$(command -v sha256sum || echo shasum -a 256) *.tar.gz >SHA256SUMS
