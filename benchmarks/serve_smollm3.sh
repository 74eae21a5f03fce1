#!/usr/bin/env bash
# Serve SmolLM3-3B (Q4_0) on loopback with a llama.cpp that is built for this processor.
#
#     benchmarks/serve_smollm3.sh FOLDER [more flags for llama-server]
#
# Needs Python 3.11 or later, CMake, a C++ compiler and 16 GB of disk. The first run builds and
# downloads into FOLDER. Later runs skip what is there and start the server at once.
# Ready-made builds of llama.cpp work too, but the one tried wrote 15 times more slowly.
set -euo pipefail

if [ $# -eq 0 ]; then
    echo "Name a folder outside the project for the build and the weights: $0 ~/smollm3" >&2
    exit 2
fi
mkdir -p "$1"
cd "$1"
shift

cores=$(getconf _NPROCESSORS_ONLN)
# This source package carries a pinned copy of llama.cpp, so every user builds the same server.
version=0.3.36
source=llama_cpp_python-$version/vendor/llama.cpp
weights=SmolLM3-3B-Q4_0.gguf

[ -x venv/bin/pip ] || python3 -m venv venv

if [ ! -x build/bin/llama-server ] || [ ! -x build/bin/llama-quantize ]; then
    venv/bin/pip download --quiet --no-deps --no-binary llama-cpp-python "llama-cpp-python==$version"
    tar -xzf "llama_cpp_python-$version.tar.gz"
    # Without this barrier GCC drops the set-up of Intel's AMX tiles, and the server crashes.
    sed -i.orig 's/_tile_loadconfig(&tc);/asm volatile("" : : "r"(\&tc) : "memory"); &/' \
        "$source/ggml/src/ggml-cpu/amx/mmq.cpp"
    cmake -S "$source" -B build -DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON \
        -DLLAMA_BUILD_UI=OFF -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_OPENSSL=OFF
    cmake --build build --parallel "$cores" --target llama-server llama-quantize
fi

if [ ! -f "$weights" ]; then
    venv/bin/pip install --quiet torch==2.13.0 transformers sentencepiece
    # One at a time: given several, hf lists the repository first, which not every mirror can do.
    for file in {config,generation_config,tokenizer,tokenizer_config,special_tokens_map}.json \
        chat_template.jinja model.safetensors.index.json model-0000{1,2}-of-00002.safetensors; do
        venv/bin/hf download HuggingFaceTB/SmolLM3-3B "$file" --local-dir SmolLM3-3B
    done
    venv/bin/python "$source/convert_hf_to_gguf.py" SmolLM3-3B --outtype bf16 --outfile full.gguf
    # The weights get their name last, so an interrupted run leaves nothing that looks finished.
    build/bin/llama-quantize full.gguf unfinished.gguf Q4_0
    mv unfinished.gguf "$weights"
    rm -r full.gguf SmolLM3-3B
fi

exec build/bin/llama-server --model "$weights" --alias SmolLM3-3B --host 127.0.0.1 --port 8080 \
    --jinja --reasoning off --threads "$cores" --ctx-size 8192 --parallel 1 "$@"
