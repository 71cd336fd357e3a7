# Build from the repository's root: docker build --file docker/Dockerfile --tag hebbtrack .
FROM python:3.13-slim AS base

FROM base AS build
COPY . /source
RUN python -m venv --without-pip /opt/hebbtrack \
    && pip --python /opt/hebbtrack/bin/python install --no-cache-dir --constraint /source/constraints.txt \
        "/source[mqtt,detector]"

FROM base
# numba ignores a cache folder that it cannot write to, so this one belongs to the user who runs the service.
ENV PATH=/opt/hebbtrack/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/hebbtrack \
    HEBBTRACK_DATA_DIR=/data \
    HEBBTRACK_PORT=8000 \
    HF_HOME=/data/huggingface \
    PYTHONUNBUFFERED=1
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin hebbtrack \
    && install --directory --owner hebbtrack --group hebbtrack --mode 700 /data /var/cache/hebbtrack
COPY --from=build /opt/hebbtrack /opt/hebbtrack
COPY docker/demo_camera.py docker/health_check.py /opt/hebbtrack/
USER 10001:10001
WORKDIR /data

# Compile the tracker's kernels, then the simulated camera's. The cache is keyed by the CPU model: on another one,
# the first start compiles again. Code for a generic CPU would suit all, but without the wide vector instructions.
RUN python -c "from hebbtrack_workers.pipeline import warm_up; warm_up()" \
    && python -c "from hebbtrack_workers.hosting.looks import rehearse; rehearse()" \
    && hebbtrack probe sim://plaza --seconds 1

VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=2m CMD ["python", "/opt/hebbtrack/health_check.py"]
CMD ["hebbtrack", "serve", "--host", "0.0.0.0", "--data-dir", "/data"]
