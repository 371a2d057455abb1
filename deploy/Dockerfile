# Build from the repository's root: docker build -f deploy/Dockerfile -t batao .
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/batao
COPY . /source
ARG EXTRAS=media
RUN /opt/batao/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[$EXTRAS]"

FROM python:3.11-slim-bookworm
COPY --from=build /opt/batao /opt/batao
# A new volume takes the owner of the folder that it covers.
RUN useradd --uid 10001 --create-home batao \
    && install -d -o batao -g batao -m 700 /data /models /backups
ENV PATH=/opt/batao/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    BATAO_DATA_DIR=/data \
    BATAO_MODELS_DIR=/models
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["batao", "serve", "--host", "0.0.0.0", "--port", "8000"]
