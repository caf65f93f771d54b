# From the repository's root: docker build -f deploy/Dockerfile -t kubewitness .
FROM debian:12-slim AS build
# Debian's compiler, CMake and Node.js are too old, so these come from conda-forge.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libc6-dev && \
    micromamba create -q -y --override-channels -c conda-forge -p /opt/tools cmake=4.4 nodejs=26 && \
    micromamba create -q -y --override-channels -c conda-forge -p /opt/compiler gxx=16 && \
    for tool in cmake cpack node npm; do ln -s /opt/tools/bin/$tool /usr/local/bin/; done
# Has the compiler take Debian's headers and libraries rather than conda-forge's.
RUN rm /opt/compiler/lib/gcc/*/*/conda.specs && \
    printf '#!/bin/sh\nexec /opt/compiler/bin/g++ --sysroot=/ "$@"\n' > /usr/local/bin/g++ && chmod +x /usr/local/bin/g++
COPY . /src
RUN CXX=g++ /src/dev package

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
