FROM python:3.13-slim-trixie

RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap git tesseract-ocr \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/requirements.txt /source

RUN useradd --create-home hydra && install --directory --owner hydra --mode 700 /data
USER hydra
WORKDIR /home/hydra
ENV HYDRA_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["hydra-swarm"]
CMD ["web", "--host", "0.0.0.0"]
