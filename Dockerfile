# MLX's Linux wheels need glibc 2.35 or later; bookworm has 2.36.
FROM python:3.12-slim-bookworm

WORKDIR /app
COPY requirements.txt .
RUN python -m pip install --no-cache-dir -r requirements.txt

COPY solution.py .
COPY configs configs
COPY src src
# The root is read-only at run time, so the bytecode is made now.
RUN python -m compileall -q src

CMD ["python", "solution.py"]
