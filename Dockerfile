# The server, with every database. docs/installing.md says how to run it.

FROM rust:1-bookworm AS build
RUN apt-get update \
    && apt-get install -y --no-install-recommends libmariadb-dev libpq-dev pkg-config \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package zoneline --features mariadb,postgres

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl libmariadb3 libpq5 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data zoneline \
    && install -d -o zoneline -g zoneline /data
COPY --from=build /source/target/release/zoneline /usr/local/bin/zoneline
# The demo, until a world of your own is mounted over it.
RUN ["zoneline", "init", "/world"]

USER 10001:10001
WORKDIR /data
VOLUME /data
ENV ZONELINE_DATABASE_URL=sqlite:///data/zoneline.db
ENV ZONELINE_CACHE=/data/cache
EXPOSE 7777/tcp 7777/udp 7778/tcp 7779/tcp
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7779/readyz"]
ENTRYPOINT ["zoneline"]
CMD ["--config", "/world", "--listen", "0.0.0.0:7777", "--http", "0.0.0.0:7778", "--admin", "0.0.0.0:7779"]
