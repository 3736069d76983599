FROM python:3.11-slim-bookworm AS base
# numba's cache is tied to the CPU that compiled it. A generic target makes it fit every host.
ENV PATH=/opt/tauwise/bin:$PATH \
    NUMBA_CACHE_DIR=/opt/tauwise/kernels \
    NUMBA_CPU_NAME=generic \
    PYTHONUNBUFFERED=1

FROM base AS build
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/tauwise && pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .
RUN tauwise compile

FROM base
# Figures take letters outside Latin, Greek and Cyrillic from the system's fonts.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-core fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --no-create-home --uid 10001 tauwise
# Nothing here is written at run time, so any user id will do, on a read-only root.
COPY --from=build /opt/tauwise /opt/tauwise
USER 10001
ENV TAUWISE_HOST=0.0.0.0
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=20s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f\"http://127.0.0.1:{os.getenv('TAUWISE_PORT', 8000)}/healthz\")"]
ENTRYPOINT ["tauwise"]
CMD ["serve"]
