FROM python:3.12-slim

# PyPI's torch for Linux brings several gigabytes of CUDA. For a GPU, build with TORCH_INDEX=https://pypi.org/simple.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt --no-deps --index-url "$TORCH_INDEX" torch \
    && pip install --no-cache-dir --constraint /source/constraints.txt "/source[ml]" \
    && useradd --create-home --uid 1000 whowrote \
    && install --directory --owner whowrote --mode 700 /data

USER whowrote
WORKDIR /data
ENV WHOWROTE_DATA=/data HF_HOME=/data/cache/huggingface PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["whowrote", "serve", "--host", "0.0.0.0"]
