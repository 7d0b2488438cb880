FROM --platform=$BUILDPLATFORM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w ${VERSION:+-X github.com/hookline/hookline/internal/setup.version=$VERSION}" -o /out/hookline ./cmd/hookline

# This base has CA certificates and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/hookline /usr/local/bin/hookline
# By number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
# Listen on all addresses, at PORT if that is set, and require HOOKLINE_DATABASE_URL:
# a private Postgres would lose its data with the container.
ENV HOOKLINE_CONTAINER=true
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["/usr/local/bin/hookline", "ready"]
ENTRYPOINT ["/usr/local/bin/hookline"]
CMD ["serve"]
