# The image of Dataflow's and Flink's workers, and of scheduled runs. Build it at the top of the repository:
#   docker build --platform linux/amd64 -f launch/deploy/Dockerfile -t IMAGE .

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -tags disable_grpc_modules -trimpath -o /kinema ./launch/kinema

FROM apache/beam_go_sdk:2.77.0 AS beam

FROM debian:bookworm-slim
# Debian keeps only the latest fix of each package, so an exact version would soon not install.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates ffmpeg \
    && rm -rf /var/lib/apt/lists/*
COPY --from=beam /opt/apache/beam /opt/apache/beam
COPY --from=build /kinema /usr/local/bin/kinema

# A cluster starts Beam's boot program, which fetches the job's own binary. A scheduled run names kinema as its command.
ENTRYPOINT ["/opt/apache/beam/boot"]
