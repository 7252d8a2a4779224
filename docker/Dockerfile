# From the repository's root: docker build -f docker/Dockerfile -t podsync:1.0.0 .

FROM python:3.15-slim AS build
WORKDIR /source
COPY . .
# py-rattler only installs the local services, which the image never runs.
RUN python -m venv --without-pip /opt/podsync \
    && python -m pip --python /opt/podsync/bin/python install --no-cache-dir --only-binary :all: . \
    && python -m pip --python /opt/podsync/bin/python uninstall --yes py-rattler

FROM python:3.15-slim
COPY --from=build /opt/podsync /opt/podsync
COPY --chmod=755 docker/podsync-alive /usr/local/bin/
# glibc would otherwise give each thread an arena of its own, and keep each at its peak.
ENV PATH=/opt/podsync/bin:$PATH \
    HOME=/tmp \
    MALLOC_ARENA_MAX=1 \
    PYTHONUNBUFFERED=1 \
    PODSYNC_LIVENESS_FILE=/tmp/alive \
    PODSYNC_LOCAL_SERVICES=false
# Checks the install and the time zones, and caches the standard library's bytecode for a read-only root.
RUN python -c "import celery.apps.worker, podsync.web.server, zoneinfo; zoneinfo.ZoneInfo('US/Eastern')"
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["podsync"]
CMD ["help"]
