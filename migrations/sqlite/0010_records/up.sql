-- What a game's rules store for the whole world. An empty value is none.
CREATE TABLE records (
    record_key VARCHAR(200) PRIMARY KEY,
    value TEXT NOT NULL,
    revision BIGINT NOT NULL,
    written_at BIGINT NOT NULL
);
