-- Money is in whole millionths of a US dollar.

-- A session that runs by itself. Its goal is a message of that session.
CREATE TABLE agent_nodes (
    id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    parent_id TEXT REFERENCES agent_nodes ON DELETE CASCADE,
    root_id TEXT NOT NULL,
    origin_id TEXT REFERENCES sessions ON DELETE SET NULL,
    goal_id TEXT REFERENCES messages ON DELETE SET NULL,
    name TEXT NOT NULL,
    repo TEXT NOT NULL,
    branch TEXT NOT NULL,
    base TEXT NOT NULL,
    -- A folder's name under the data folder's worktrees, so that the data folder can move.
    worktree TEXT NOT NULL,
    -- JSON: check, scope, backend, model, openrouter, commands and approvals.
    settings TEXT NOT NULL,
    -- JSON: every cap but the cost, which is `cap`.
    caps TEXT NOT NULL,
    cap INTEGER NOT NULL CHECK (cap >= 0),
    -- By the whole subtree, in all runs. Erasing a child gives none of it back.
    spent INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL CHECK (state IN (
        'running', 'waiting', 'awaiting_approval', 'paused', 'completed', 'needs_review',
        'out_of_iterations', 'out_of_time', 'out_of_money', 'failed', 'stopped', 'killed')),
    reason TEXT NOT NULL DEFAULT '',
    -- Sent, and not yet in effect. A pause is kept apart, since it only puts the others off.
    signal TEXT CHECK (signal IN ('finish', 'stop', 'kill')),
    pausing INTEGER NOT NULL DEFAULT 0,
    outcome TEXT CHECK (outcome IN ('merged', 'discarded')),
    run INTEGER NOT NULL DEFAULT 1,
    iteration INTEGER NOT NULL DEFAULT 0,
    step TEXT,
    -- Whether the gate before `step` has been opened.
    approved INTEGER NOT NULL DEFAULT 0,
    -- This run's time up to `clock_since`, which is null while the clock stands.
    seconds REAL NOT NULL DEFAULT 0,
    clock_since REAL,
    -- The lease of the runner that has it.
    holder TEXT,
    created_at REAL NOT NULL
) STRICT;
CREATE INDEX agent_nodes_by_parent ON agent_nodes (parent_id);
CREATE INDEX agent_nodes_by_root ON agent_nodes (root_id);
CREATE INDEX agent_nodes_by_origin ON agent_nodes (origin_id);
CREATE INDEX agent_nodes_by_goal ON agent_nodes (goal_id);
CREATE INDEX agent_nodes_by_branch ON agent_nodes (branch);
CREATE INDEX agent_nodes_by_state ON agent_nodes (state);

CREATE TABLE agent_runs (
    node_id TEXT NOT NULL REFERENCES agent_nodes ON DELETE CASCADE,
    number INTEGER NOT NULL,
    ending TEXT,
    started_at REAL NOT NULL,
    ended_at REAL,
    PRIMARY KEY (node_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE agent_iterations (
    node_id TEXT NOT NULL REFERENCES agent_nodes ON DELETE CASCADE,
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    ending TEXT,
    -- What the agent said of its work in it: 'done', or 'wait' for its children.
    claim TEXT,
    -- What the run's clock read when it began.
    clock REAL NOT NULL,
    -- JSON: how the backend goes on with this iteration's conversation. Ids and totals, never text.
    resume TEXT NOT NULL DEFAULT '{}',
    started_at REAL NOT NULL,
    ended_at REAL,
    PRIMARY KEY (node_id, run, number)
) STRICT, WITHOUT ROWID;

-- One attempt. Until it ends, what is left of its allowance is set aside.
CREATE TABLE agent_steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    node_id TEXT NOT NULL REFERENCES agent_nodes ON DELETE CASCADE,
    run INTEGER NOT NULL,
    iteration INTEGER NOT NULL,
    name TEXT NOT NULL,
    ending TEXT,
    allowance INTEGER NOT NULL CHECK (allowance >= 0),
    cost INTEGER NOT NULL DEFAULT 0 CHECK (cost >= 0),
    cost_basis TEXT NOT NULL CHECK (cost_basis IN ('reported', 'priced', 'assumed', 'free')),
    started_at REAL NOT NULL,
    ended_at REAL
) STRICT;
CREATE INDEX agent_steps_by_iteration ON agent_steps (node_id, run, iteration);
CREATE INDEX agent_steps_assumed ON agent_steps (node_id, cost) WHERE cost_basis = 'assumed';
CREATE UNIQUE INDEX agent_steps_running ON agent_steps (node_id) WHERE ended_at IS NULL;

CREATE TABLE agent_output (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    node_id TEXT NOT NULL REFERENCES agent_nodes ON DELETE CASCADE,
    step_id INTEGER NOT NULL REFERENCES agent_steps ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('text', 'tool', 'result', 'notice')),
    text TEXT NOT NULL
) STRICT;
CREATE INDEX agent_output_by_node ON agent_output (node_id);
CREATE INDEX agent_output_by_step ON agent_output (step_id);

-- Signals, changes of state and the like. `actor` is 'user', 'app' or a node's id.
CREATE TABLE agent_events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    node_id TEXT NOT NULL REFERENCES agent_nodes ON DELETE CASCADE,
    name TEXT NOT NULL,
    actor TEXT NOT NULL,
    at REAL NOT NULL
) STRICT;
CREATE INDEX agent_events_by_node ON agent_events (node_id);

-- A message of the node's session that was sent to it. `sender` is 'user' or a node's id.
CREATE TABLE agent_mail (
    message_id TEXT PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    node_id TEXT NOT NULL REFERENCES agent_nodes ON DELETE CASCADE,
    sender TEXT NOT NULL,
    is_read INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX agent_mail_by_node ON agent_mail (node_id, is_read);
