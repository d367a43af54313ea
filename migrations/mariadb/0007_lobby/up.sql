-- What a task returned, as JSON, for the retry after a lost reply to its COMMIT. Kept for minutes.
CREATE TABLE IF NOT EXISTS task_results (
    task_id VARCHAR(32) PRIMARY KEY,
    result LONGTEXT NOT NULL,
    created_at BIGINT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;
CREATE INDEX IF NOT EXISTS task_results_by_age ON task_results (created_at);

-- How many characters an account has created in the day that began at `since`.
CREATE TABLE IF NOT EXISTS character_creations (
    account_id BIGINT PRIMARY KEY,
    since BIGINT NOT NULL,
    created BIGINT NOT NULL,
    FOREIGN KEY (account_id) REFERENCES accounts (account_id) ON DELETE CASCADE
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;
