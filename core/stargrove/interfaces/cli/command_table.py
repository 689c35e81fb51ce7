"""Every top-level command: where it lives, and its line in `stargrove --help`.

A place is `NAME:ATTRIBUTE` in `NAME_commands.py`: a function, or a noun's Typer. It is imported
only when its command is run, so no command waits for the others.
"""

SECTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "Conversations": {
        "chat": ("turn:chat", "Send a message and print the answer."),
        "fork": ("session:fork", "Branch a session."),
        "show": ("session:show", "Print a session's conversation."),
        "sessions": ("session:app", "List sessions, or rename, set up and put them away."),
        "messages": ("message:app", "Edit and retry, write notes, choose alternatives."),
        "bookmarks": ("message:bookmarks", "Mark messages to come back to."),
        "hand-off": ("support:hand_off", "Print a brief of a session, to paste elsewhere."),
    },
    "The forest": {
        "merge": ("forest:merge", "Start a session from the conclusions of several."),
        "move": ("forest:move", "Move trees to another subject."),
        "insight": ("forest:insight", "Put a note in a session's inbox."),
        "insights": ("forest:insights", "List a session's inbox, and answer proposals."),
        "digests": ("digest:app", "List and edit what sessions are about."),
        "reflect": ("forest:reflect", "Find how a subject's branches bear on each other."),
        "relations": ("map:relations", "Draw and remove lines between sessions."),
        "splits": ("map:splits", "Answer proposals to branch."),
        "map": ("map:app", "List, move and tidy the stars."),
        "undo": ("map:undo", "Take back the last change to the forest."),
        "redo": ("map:redo", "Make it again."),
    },
    "Memory": {
        "search": ("memory:search", "Search messages and documents."),
        "context": ("memory:context", "Print dated, cited lines for a task."),
        "consolidate": ("memory:consolidate", "Do the background work that is waiting."),
        "memories": ("memories:app", "Review and correct what is remembered."),
        "episodes": ("episode:app", "Read a subject's timeline, and add to it."),
        "receipts": ("receipt:app", "Verify and replay what a model was given."),
        "index": ("index:app", "Watch, pause and approve indexing."),
        "support": ("support:app", "Resolutions, health, SLA times and handoffs."),
    },
    "Your data": {
        "subjects": ("subject:app", "Set up, export and erase subjects."),
        "spaces": ("subject:spaces", "List and create sealed spaces."),
        "import": ("import:import_", "Import chat exports, our own, and documents."),
        "imports": ("import:past", "List and undo imports."),
        "folders": ("folder:app", "Keep a folder's documents up to date."),
        "connectors": ("connector:app", "Read GitHub, Slack, Notion, Zendesk and Gmail."),
        "export": ("export:export", "Write everything, or one tree, to a zip."),
        "erase": ("erase:erase", "Erase sessions or messages for good."),
        "labels": ("policy:labels", "Review and set the labels that a policy goes by."),
        "policy": ("policy:app", "Choose what may leave this computer."),
        "backups": ("recovery:backups", "Back up and restore the whole file."),
        "storage": ("recovery:folders", "See and move Stargrove's folders."),
    },
    "Other programs": {
        "agent": ("agents.node:app", "Hand work in a repository to bounded agents."),
        "serve": ("serve:serve", "Serve the HTTP API."),
        "keys": ("serve:keys", "Manage the keys of the HTTP API."),
        "mcp": ("mcp:app", "Serve granted subjects to coding agents."),
    },
    "Set-up": {
        "models": ("model:app", "Fetch and choose models."),
        "providers": ("provider:app", "Set up remote models."),
        "profiles": ("profile:app", "Keep prompts and settings for new sessions."),
        "skills": ("profile:skills", "Add and remove skills."),
        "tools": ("profile:tools", "List the tools that a model can be offered."),
        "preferences": ("setup:preferences", "Show and set your preferences."),
        "doctor": ("recovery:doctor", "Check the file, the folders and the models."),
        "self-test": ("setup:self_test", "Check SQLite, llama.cpp and the window."),
    },
}
