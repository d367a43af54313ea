-- The other holder of a move between two.
ALTER TABLE ledger ADD COLUMN counterpart BIGINT;
CREATE INDEX ledger_by_holder ON ledger (character_id);
CREATE INDEX ledger_by_item ON ledger (item_instance_id);
CREATE INDEX ledger_balances_by_holder ON ledger_balances (character_id);

-- What the ledger's entries made and destroyed. The sums are too large for integers.
CREATE TABLE daily_flows (
    -- Days since 1970.
    day INTEGER NOT NULL,
    template_id INTEGER NOT NULL,
    reason VARCHAR(32) NOT NULL,
    made DOUBLE PRECISION NOT NULL,
    destroyed DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (day, template_id, reason)
);

-- Rows of inventory_operations after their first hour, with a hash in place of their keys.
CREATE TABLE old_requests (
    operation_id INTEGER PRIMARY KEY,
    tag BIGINT NOT NULL,
    mark BIGINT NOT NULL,
    item_instance_id BIGINT,
    quantity_delta BIGINT,
    detail INTEGER,
    -- Hours since 1970.
    hour INTEGER NOT NULL
);
CREATE INDEX old_requests_by_tag ON old_requests (tag);

-- Whom an operator's key has meant. 0 is somebody who was paid before this table was there.
CREATE TABLE grant_claims (
    -- A hash of the key, and of the name that it was used with.
    claim VARCHAR(32) NOT NULL,
    character_id BIGINT NOT NULL,
    PRIMARY KEY (claim, character_id)
);

-- How far each chore has come: the last row that it dealt with, or for the grants the next.
INSERT INTO counters (name, value) VALUES ('last_summed_entry', 0), ('last_aged_request', 0);
INSERT INTO counters (name, value) SELECT 'next_old_grant', COALESCE(MAX(action_id), 0) FROM admin_actions;

ALTER TABLE admin_actions ADD COLUMN staff VARCHAR(64) NOT NULL DEFAULT 'admin';
-- The account that it concerned.
ALTER TABLE admin_actions ADD COLUMN account_id BIGINT;
CREATE INDEX admin_actions_by_account ON admin_actions (account_id);

ALTER TABLE accounts ADD COLUMN muted_until BIGINT NOT NULL DEFAULT 0;
UPDATE accounts
SET muted_until = (SELECT MAX(c.muted_until) FROM characters c WHERE c.account_id = accounts.account_id)
WHERE account_id IN (SELECT account_id FROM characters WHERE muted_until > 0);

CREATE TABLE staff_tokens (
    name VARCHAR(64) PRIMARY KEY,
    role VARCHAR(16) NOT NULL,
    token_hash VARCHAR(64) NOT NULL,
    created_at BIGINT NOT NULL
);

-- Operators' orders that last: "drain:" and a zone, or "maintenance".
CREATE TABLE standing_orders (
    name VARCHAR(100) PRIMARY KEY,
    -- JSON.
    terms TEXT NOT NULL
);

-- Of characters that were renamed or deleted.
CREATE TABLE former_names (
    former_name_id INTEGER PRIMARY KEY AUTOINCREMENT,
    account_id BIGINT NOT NULL,
    character_id BIGINT NOT NULL,
    name VARCHAR(80) NOT NULL,
    ended_at BIGINT NOT NULL
);
CREATE INDEX former_names_by_account ON former_names (account_id);

CREATE TABLE reports (
    report_id INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at BIGINT NOT NULL,
    reporter_account BIGINT NOT NULL,
    reporter_id BIGINT NOT NULL,
    accused_account BIGINT NOT NULL,
    accused_id BIGINT NOT NULL,
    zone VARCHAR(64) NOT NULL,
    complaint TEXT NOT NULL,
    -- A JSON list of lines.
    chat TEXT NOT NULL,
    -- 0 while it is open.
    closed_at BIGINT NOT NULL DEFAULT 0,
    closed_by VARCHAR(64),
    note TEXT NOT NULL
);
CREATE INDEX reports_by_closing ON reports (closed_at);
CREATE INDEX reports_by_reporter ON reports (reporter_account);
CREATE INDEX reports_by_accused ON reports (accused_account);
