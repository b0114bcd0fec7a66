# From the repository's root:  docker build -f docker/Dockerfile --build-arg TORCH=cpu .
# With TORCH=cu130, torch brings its CUDA libraries, and the host need only have the driver.
FROM python:3.11-slim-bookworm AS build
ARG TORCH=cpu
RUN pip install --no-cache-dir uv && python -m venv --without-pip /opt/dragoman
WORKDIR /source
ENV VIRTUAL_ENV=/opt/dragoman UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
COPY pyproject.toml constraints.txt ./
RUN uv pip install --torch-backend "$TORCH" --constraints constraints.txt -r pyproject.toml
COPY . .
RUN uv pip install --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home dragoman \
    && install -d -o dragoman -g dragoman -m 700 /data /models
COPY --from=build /opt/dragoman /opt/dragoman
ENV PATH=/opt/dragoman/bin:$PATH DRAGOMAN_DATA_DIR=/data HF_HOME=/models PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/dragoman
EXPOSE 8000
ENTRYPOINT ["dragoman"]
CMD ["web", "--host", "0.0.0.0"]
