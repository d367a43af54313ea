-- A hash of how each character's name looks. The server adds the missing rows when it starts.
CREATE TABLE IF NOT EXISTS name_looks (
    character_id BIGINT PRIMARY KEY,
    look BIGINT NOT NULL,
    -- 0 for a new name. A name that was there before its row may share its look, and has its id here.
    twin BIGINT NOT NULL,
    UNIQUE (look, twin),
    FOREIGN KEY (character_id) REFERENCES characters (character_id) ON DELETE CASCADE
) ENGINE = InnoDB;

-- Which version of Unicode, and of the server's rules, made the looks.
INSERT IGNORE INTO counters (name, value) VALUES ('look_edition', 0);
