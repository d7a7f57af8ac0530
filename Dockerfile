FROM python:3.11-slim

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home blocktalk \
    && install -d -o blocktalk /data

USER blocktalk
WORKDIR /data
ENV BLOCKTALK_HOME=/data PYTHONUNBUFFERED=1
EXPOSE 8000
ENTRYPOINT ["blocktalk"]
CMD ["serve", "--host", "0.0.0.0"]
