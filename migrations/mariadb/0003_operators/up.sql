ALTER TABLE accounts ADD COLUMN IF NOT EXISTS banned_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN IF NOT EXISTS ban_reason VARCHAR(500) NOT NULL DEFAULT '';
ALTER TABLE characters ADD COLUMN IF NOT EXISTS muted_until BIGINT NOT NULL DEFAULT 0;

CREATE TABLE IF NOT EXISTS admin_actions (
    action_id BIGINT AUTO_INCREMENT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    -- The operator's address, "SIGHUP" or "--watch".
    source VARCHAR(64) NOT NULL,
    action VARCHAR(32) NOT NULL,
    -- A JSON object.
    arguments TEXT NOT NULL,
    succeeded INTEGER NOT NULL,
    message TEXT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin;
