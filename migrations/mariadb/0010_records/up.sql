-- What a game's rules store for the whole world. An empty value is none.
CREATE TABLE IF NOT EXISTS records (
    record_key VARCHAR(200) PRIMARY KEY,
    value LONGTEXT NOT NULL,
    revision BIGINT NOT NULL,
    written_at BIGINT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;
