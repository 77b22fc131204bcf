# From the root of the repository: docker build -f deploy/Dockerfile -t hosted .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -o /hosted ./examples/hosted

FROM scratch
COPY --from=build /hosted /hosted
USER 65534:65534
EXPOSE 8080/tcp 8080/udp
# The exec form, so that SIGTERM reaches the server.
ENTRYPOINT ["/hosted", "-addr", ":8080", "-metrics", ":9464"]
