export CGO_ENABLED := 0
# Kinema reaches Cloud Storage over HTTP. Without that client's gRPC modules, the command is a fifth smaller and starts sooner.
export GOFLAGS := $(shell go env GOFLAGS) -tags=disable_grpc_modules

LINT_VERSION := v2.15.0
LINT := $(CURDIR)/.tools/golangci-lint-$(LINT_VERSION)/golangci-lint
PEERS := internal/bench/peers
VENV := .tools/venv
VALIDATORS := .tools/validators

.PHONY: build release fuzz demo test lint generate accuracy bench bench-tools ffmpeg chromium flink flink-stop flink-tools test-flink test-deploy test-arm

build:
	go build -o bin/kinema ./launch/kinema

# PLATFORMS=linux/amd64 picks some.
release:
	@scripts/need 'command -v zip' zip zip
	scripts/release $(PLATFORMS)

demo: ffmpeg build
	bin/kinema demo

test: ffmpeg
	go test -timeout 30m ./...
	go test -tags purego ./internal/simd ./learn/... ./features/plane ./features/flow

# Each fuzz target in turn, for FUZZTIME. ONLY=name picks some.
FUZZTIME ?= 10m
fuzz: ffmpeg
	git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | grep '$(ONLY)' | while IFS=': ' read -r file _ target; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) || exit; \
	done

# Needs Linux. Emulation is some hundred times slower; ARM='./learn/... ./features/...' tests more.
ARM := ./internal/simd ./features/plane ./learn/parts
test-arm:
	@scripts/need 'command -v qemu-aarch64' QEMU qemu-user qemu-aarch64
	GOARCH=arm64 go test -timeout 1h -exec qemu-aarch64 $(ARM)

flink: flink-tools build
	launch/deploy/flink/cluster start

flink-stop:
	launch/deploy/flink/cluster stop

test-flink: flink-tools build
	KINEMA_BINARY=$(CURDIR)/bin/kinema go test -count=1 -timeout 30m -v ./launch/deploy/flink

test-deploy: $(VALIDATORS)/ready
	@scripts/need 'command -v systemd-analyze' systemd systemd
	launch/deploy/check $(VALIDATORS)/bin

lint: $(LINT) $(VENV)/ready
	go vet ./...
	go vet -C internal/simd/gen .
	GOARCH=arm64 go vet ./internal/simd
	GOOS=windows GOARCH=arm64 go vet ./model
	$(LINT) run ./...
	cd internal/simd/gen && $(LINT) run .
	cd $(PEERS) && $(CURDIR)/$(VENV)/bin/ruff check --no-cache && $(CURDIR)/$(VENV)/bin/ruff format --no-cache --check
	cd $(PEERS) && $(CURDIR)/$(VENV)/bin/mypy --cache-dir /dev/null .

generate:
	go generate ./internal/simd

# These two need KINEMA_DATA. ONLY=name picks measurements.
accuracy: bench-tools
	go run ./internal/bench -python $(VENV)/bin/python '^accuracy/.*($(ONLY))'

bench: bench-tools
	@scripts/need 'command -v liblinear-train' LIBLINEAR liblinear-tools liblinear
	go run ./internal/bench -python $(VENV)/bin/python '^speed/.*($(ONLY))'

bench-tools: flink-tools build $(VENV)/ready
	@scripts/need 'env time -f %M true' 'GNU time' time
	@scripts/need 'command -v svm-train' LIBSVM libsvm-tools libsvm

flink-tools: ffmpeg
	@scripts/need 'javac -version' 'a JDK' default-jdk-headless openjdk@17
	@scripts/need 'command -v mvn' Maven maven
	@scripts/need 'command -v curl' curl curl
	@scripts/need 'command -v ps' ps procps
	@scripts/need 'python3 -c "import ensurepip"' Python python3-venv python3

chromium:
	@scripts/need 'command -v chromium' Chromium chromium

ffmpeg:
	@scripts/need 'command -v ffmpeg' ffmpeg ffmpeg

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(VENV)/ready: $(PEERS)/requirements.txt
$(VALIDATORS)/ready: launch/deploy/requirements.txt
$(VENV)/ready $(VALIDATORS)/ready:
	@scripts/need 'python3 -c "import ensurepip"' Python python3-venv python3
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
