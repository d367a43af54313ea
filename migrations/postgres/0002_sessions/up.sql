-- The SHA-256 of the newest login's resume token, in hex, and when the token expires.
ALTER TABLE characters ADD COLUMN resume_hash VARCHAR(64);
ALTER TABLE characters ADD COLUMN resume_until BIGINT NOT NULL DEFAULT 0;

-- What the server generates once for a world, such as its development certificate.
CREATE TABLE secrets (
    name VARCHAR(32) PRIMARY KEY,
    value TEXT NOT NULL
);
