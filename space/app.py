"""The entry point on a Hugging Face Space. README.md lists its settings."""

from gst_space import serve_space

if __name__ == "__main__":
    serve_space()
