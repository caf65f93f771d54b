# From the repository's root: docker build -f deploy/Dockerfile -t kubewitness .
FROM debian:12-slim AS build
COPY . /src
RUN /src/dev package

FROM debian:12-slim
RUN --mount=from=build,source=/src/build,target=/build \
    apt-get update && apt-get install -y --no-install-recommends /build/kubewitness_*.deb && \
    rm -rf /var/lib/apt/lists && install -d -o 65532 -g 65532 -m 700 /data

# Everything it writes is under /data, so the root file system can be read-only.
USER 65532:65532
WORKDIR /data
VOLUME /data
ENV SQLITE_TMPDIR=/data
EXPOSE 8080
ENTRYPOINT ["kubewitness"]
CMD ["--help"]
