"""The schema as it is now. Each change to it needs a migration. Times are Unix milliseconds."""

from sqlalchemy import JSON, Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text, literal_column

# Counting further would rewrite all of a regular's tracks at each return.
COUNTED_VISITS = 16

metadata = MetaData()

# One row.
log = Table(
    "log",
    metadata,
    # Empty in a backup, which becomes a log of its own each time that it is restored.
    Column("id", Text, primary_key=True),
    Column("last_seq", Integer, nullable=False),
    Column("written_ms", Integer, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("type", Text, nullable=False, index=True),
    Column("camera", Text, nullable=False, index=True),
    Column("json", Text, nullable=False),
    # Every index ends in `seq`, unseen, so each mix of filters has one that is in the order of the log.
    Index("ix_events_camera_type", "camera", "type"),
)

# Which events name each track and identity, so that erasing someone need not read the whole log.
mentions = Table(
    "mentions",
    metadata,
    Column("digest", Integer, primary_key=True),
    Column("seq", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

# How far each living host's records are stored, so that a repeated delivery is stored once.
deliveries = Table(
    "deliveries",
    metadata,
    Column("epoch", Integer, primary_key=True),
    Column("last_n", Integer, nullable=False),
)

tracks = Table(
    "tracks",
    metadata,
    # Rises with time, unlike `id`, so that the rows that refer to it are appended and lie together.
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, index=True, unique=True),
    Column("camera", Text, nullable=False),
    Column("identity", Text, nullable=False),
    # How many tracks have this identity, up to `COUNTED_VISITS`, so that the few who came back are quick to find.
    Column("visits", Integer, nullable=False),
    Column("state", Text, nullable=False),
    Column("started_ms", Integer, nullable=False),
    # That of an open track lags: its loose pieces have the rest. Three indexes would be rewritten with each of them.
    Column("duration_ms", Integer, nullable=False),
    Column("reason", Text),
    # A number of `labels`, or 0.
    Column("label", Integer, nullable=False, server_default="0"),
    # The host that is following the track. Null once it has ended.
    Column("epoch", Integer),
    # Each holds all that a search asks of a track, so that a search reads no row that it does not return.
    Index("ix_tracks_start", "camera", "started_ms", "number", "duration_ms", "visits", "label"),
    Index("ix_tracks_duration", "camera", "duration_ms", "started_ms", "visits", "label"),
    Index("ix_tracks_identity", "identity", "started_ms", "number", "duration_ms", "camera", "visits", "label"),
    sqlite_autoincrement=True,  # a tally may still hold the number of a track that has expired
)
is_open = tracks.c.epoch.is_not(None)
Index("ix_tracks_open", tracks.c.epoch, sqlite_where=is_open)
has_returned = tracks.c.visits > literal_column("1")  # SQLite takes a partial index only for the very same words
Index(
    "ix_tracks_returned",
    *tracks.c["visits", "identity", "started_ms", "number", "duration_ms", "camera", "label"],
    sqlite_where=has_returned,
)
has_label = tracks.c.label > literal_column("0")
Index("ix_tracks_label", tracks.c.label, sqlite_where=has_label)

labels = Table(
    "labels",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False, index=True, unique=True),
)

# The ids of tracks that were merged into another.
aliases = Table(
    "aliases",
    metadata,
    Column("id", Text, primary_key=True),
    Column("track", Integer, nullable=False, index=True),
)

# The ids of identities that no track has any more. Each stands for whichever identity its last track has now,
# so it follows that track through every correction.
identity_aliases = Table(
    "identity_aliases",
    metadata,
    Column("id", Text, primary_key=True),
    Column("track", Integer, nullable=False, index=True),
)

path_chunks = Table(
    "path_chunks",
    metadata,
    # Made from `track`, so that the chunks of one path lie together.
    Column("place", Integer, primary_key=True),
    Column("track", Integer, nullable=False),
    Column("start_ms", Integer, nullable=False),
    Column("points", LargeBinary, nullable=False),
    Index("ix_path_chunks_start", "track", "start_ms", unique=True),
)

# The newest pieces of open tracks, as they came.
path_pieces = Table(
    "path_pieces",
    metadata,
    Column("place", Integer, primary_key=True),
    Column("track", Integer, nullable=False),
    Column("cut_ms", Integer, nullable=False),
    Column("end_ms", Integer, nullable=False),
    Column("points", LargeBinary, nullable=False),
    Index("ix_path_pieces_end", "track", "end_ms"),
)

# What is counted on each camera: its lines and zones as they are drawn now, and its heat.
figures = Table(
    "figures",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("camera", Text, nullable=False),
    Column("shape", Text, nullable=False),
    # The tracks that started before this are older than the figure, and are still to be counted for it.
    Column("backlog_ms", Integer, nullable=False),
    # The end of the log when it was drawn, or last given a name.
    Column("since_seq", Integer, nullable=False),
    Index("ix_figures_shape", "camera", "shape", unique=True),
)

# What happened on one figure in one hour.
tallies = Table(
    "tallies",
    metadata,
    # Made from the figure and the hour.
    Column("place", Integer, primary_key=True),
    # A zone's entries less its exits, as a JSON object by the number of the label. Those that are 0 are left out.
    Column("nets", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# The tracks that are open, or have ended so lately that they are not in the tallies yet.
uncounted = Table(
    "uncounted",
    metadata,
    Column("track", Integer, primary_key=True),
    # Rises if the path changes after the track's end.
    Column("version", Integer, nullable=False),
)

# How much of a long track is in a figure's tallies already, and the state in which that left the rule.
bookmarks = Table(
    "bookmarks",
    metadata,
    Column("track", Integer, primary_key=True),
    Column("figure", Integer, primary_key=True),
    Column("through_ms", Integer, nullable=False),
    Column("state", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

runs = Table(
    "runs",
    metadata,
    Column("camera", Text, primary_key=True),
    Column("since_ms", Integer, primary_key=True),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    sqlite_with_rowid=False,
)

thumbnails = Table(
    "thumbnails",
    metadata,
    Column("track", Integer, primary_key=True),
    Column("jpeg", LargeBinary, nullable=False),
)

scenes = Table(
    "scenes",
    metadata,
    Column("camera", Text, primary_key=True),
    Column("view", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# What was set over REST.
cameras = Table(
    "cameras",
    metadata,
    Column("id", Text, primary_key=True),
    # False if the row only adds to a camera of the config file or the command line.
    Column("added", Boolean, nullable=False),
    Column("options", JSON, nullable=False),
)

# How far each outlet's receiver has acknowledged the log.
cursors = Table(
    "cursors",
    metadata,
    Column("outlet", Text, primary_key=True),
    Column("log_id", Text, nullable=False),
    Column("seq", Integer, nullable=False),
)

# What the MQTT broker was asked to keep, so that it can be cleared even if its line or camera goes between two runs.
retained_topics = Table("retained_topics", metadata, Column("topic", Text, primary_key=True))
