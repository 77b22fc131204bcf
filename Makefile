# `make test` installs what it needs, then runs every check. It needs Go, a C compiler (for -race) and Node.

GOLANGCI_VERSION := 2.12.2
GOLANGCI := $(CURDIR)/.cache/golangci-lint-$(GOLANGCI_VERSION)/bin/golangci-lint
NPM := web/node_modules/.package-lock.json
GAMES := $(addprefix examples/,arena farm football horde minimal shooter) internal/tests/billiards

# The linter's cache names the files that it first saw. Shared with a checkout that is gone, it would report the
# findings that those files' comments had waived.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint-results

MAKEFLAGS += --no-print-directory

.PHONY: test lint lint-go lint-web check-generated test-go test-web test-browser test-install cross generate format fuzz bench browser compile compile-std cluster dist

# On a fresh machine most of the time goes to the compiler and the linter. These spare them a quarter of it, and
# each test binary a second's sleep.
CHECKS := test lint lint-go check-generated test-go test-web test-browser compile compile-std
$(CHECKS): export GOFLAGS := -gcflags=all=-dwarf=false -ldflags=-w
$(CHECKS): export GOGC := 400
$(CHECKS): export GORACE := atexit_sleep_ms=0

# Downloads overlap with compiling. Chromium draws in software, which takes a small machine whole, so it runs alone.
test:
	@$(MAKE) -j5 compile compile-std browser dist $(GOLANGCI)
	@$(MAKE) -j2 lint
	@$(MAKE) -j2 test-go test-web
	@$(MAKE) test-browser

lint: lint-go lint-web check-generated

# The linter compiles what it reads. With -race that is the build which the tests need anyway.
lint-go: $(GOLANGCI)
	GOFLAGS="$$GOFLAGS -race" $(GOLANGCI) run ./...
	cd bench && $(GOLANGCI) run ./...
	cd tools && $(GOLANGCI) run ./...

lint-web: dist
	cd web && npm run --silent lint && npm run --silent check

# `go tool tactus` would ignore the flags above, and so compile the command and all that it imports once more.
check-generated: dist
	go -C tools run ./wiregen -check
	for game in $(GAMES); do go run ./cmd/tactus generate $$game --out $$game/web/game.ts --check || exit; done
	scripts/bundle.sh --check

# These are long runs on one goroutine, so the race detector would only make them ten times slower. The linter has done
# the vetting.
SERIAL := /(clock|netsim|playout|examples/(football|horde)|internal/(generate/[a-z]+|linkmodel|matching|savecodec|state|zone/snapshot|tests/(archtest|scenario|findtest|savetest|randomgo|twin)|cli/(sim|probe)))$$
# Under the race detector, 500 clients and their server in one process need more than two cores.
STORM := TestFiveHundredClientsReconnectAtOnce
# Tests on real sockets mostly wait, so more of them run at once than a small machine has cores.
test-go: $(NPM)
	go test -vet=off -race -parallel 8 -skip $(STORM) $$(go list ./... | grep -Ev '$(SERIAL)')
	go test -vet=off -run $(STORM) ./server
	go test -vet=off $$(go list ./... | grep -E '$(SERIAL)')
	go -C bench test -vet=off ./...
	go -C tools test -count=1 ./...

test-web: dist
	cd web && npm run --silent test

test-browser: $(NPM) browser
	cd web && CHROMIUM="$$(../scripts/browser.sh)" npm run --silent test:browser

# Installs the command, the module and the npm package outside the checkout, follows the guide, and builds for js/wasm.
test-install: $(NPM) browser
	GOOS=js GOARCH=wasm go test -exec "$$(go env GOROOT)/lib/wasm/go_js_wasm_exec" -run Browser ./internal/host/transport
	cd web && CHROMIUM="$$(../scripts/browser.sh)" npx vitest run --config test/install/vitest.config.ts $(ARGS)

# Builds for the systems that keep the plain sockets, and for 32 bits. Each compiles all of Go's library again, so
# `make test` only checks their types.
cross:
	for target in darwin/arm64 windows/amd64 freebsd/amd64 linux/arm; do GOOS=$${target%/*} GOARCH=$${target#*/} go build ./... || exit; done

# Writes the codecs, their vectors, the registry's tables and the examples' modules and bundles.
generate: $(NPM)
	go -C tools run ./wiregen
	go test ./internal/wire ./internal/state ./internal/order ./internal/protocol ./internal/tests/steptest ./internal/cli/probe -run TestVectors -update
	go test ./internal/generate -update
	go test ./internal/tests/twin -update
	go generate ./examples/... ./internal/tests/billiards
	scripts/bundle.sh

format: $(NPM) $(GOLANGCI)
	$(GOLANGCI) fmt ./...
	cd bench && $(GOLANGCI) fmt ./...
	cd tools && $(GOLANGCI) fmt ./...
	cd web && npm run --silent format

fuzz:
	scripts/fuzz.sh

# A nats-server and three nodes of the demo on loopback. ARGS go to each node, as in `make cluster ARGS=--game=farm`.
cluster:
	@scripts/cluster.sh $(ARGS)

# Takes about ten minutes. For one cell: make bench ARGS="--workloads rooms --servers tactus-ws --rounds 1"
bench: $(NPM) bench/colyseus/node_modules/.package-lock.json
	cd web && npx tsc -p ../bench/colyseus
	go -C bench build -o ../.cache/bench .
	node="$$(scripts/node22.sh)" && bun="$$(scripts/bun.sh)" && .cache/bench --node "$$node" --bun "$$bun" $(ARGS)

bench/colyseus/node_modules/.package-lock.json: bench/colyseus/package-lock.json
	cd bench/colyseus && npm ci --ignore-scripts --no-audit --no-fund --loglevel error

dist: $(NPM)
	cd web && npm run --silent build

compile:
	go build -race ./...

# The tools and the browser tests' servers need this, and it needs no download.
compile-std:
	go build net/http

browser:
	@scripts/browser.sh >/dev/null

$(NPM): web/package-lock.json
	cd web && npm ci --ignore-scripts --no-audit --no-fund

$(GOLANGCI):
	scripts/golangci-lint.sh $(GOLANGCI_VERSION) $@
