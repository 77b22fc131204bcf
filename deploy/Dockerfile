# From the root of the repository: docker build -f deploy/Dockerfile -t hosted .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -o /hosted ./examples/hosted && mkdir /data

FROM scratch
COPY --from=build /hosted /hosted
# The roots let the game call other services over TLS, as Authenticate may.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# The only folder that the server can write to: put saves there.
COPY --from=build --chown=65534:65534 /data /data
VOLUME /data
WORKDIR /data
ENV HOME=/data TMPDIR=/data
USER 65534:65534
EXPOSE 8080/tcp 8080/udp
# The exec form, so that SIGTERM reaches the server.
ENTRYPOINT ["/hosted", "-addr", ":8080"]
