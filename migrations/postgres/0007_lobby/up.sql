-- What a task returned, as JSON, for the retry after a lost reply to its COMMIT. Kept for minutes.
CREATE TABLE task_results (
    task_id VARCHAR(32) PRIMARY KEY,
    result TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX task_results_by_age ON task_results (created_at);

-- How many characters an account has created in the day that began at `since`.
CREATE TABLE character_creations (
    account_id BIGINT PRIMARY KEY,
    since BIGINT NOT NULL,
    created BIGINT NOT NULL,
    FOREIGN KEY (account_id) REFERENCES accounts (account_id) ON DELETE CASCADE
);
