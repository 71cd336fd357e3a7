"""The event log, tracks, identities, paths, counts, thumbnails, cameras and their scenes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "log",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("last_seq", sa.Integer, nullable=False),
        sa.Column("written_ms", sa.Integer, nullable=False),
    )
    op.execute("INSERT INTO log VALUES ('', 0, 0)")
    op.create_table(
        "events",
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("type", sa.Text, nullable=False, index=True),
        sa.Column("camera", sa.Text, nullable=False, index=True),
        sa.Column("json", sa.Text, nullable=False),
        sa.Index("ix_events_camera_type", "camera", "type"),
    )
    op.create_table(
        "mentions",
        sa.Column("digest", sa.Integer, primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "deliveries",
        sa.Column("epoch", sa.Integer, primary_key=True),
        sa.Column("last_n", sa.Integer, nullable=False),
    )
    op.create_table(
        "tracks",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, index=True, unique=True),
        sa.Column("camera", sa.Text, nullable=False),
        sa.Column("identity", sa.Text, nullable=False),
        sa.Column("visits", sa.Integer, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("started_ms", sa.Integer, nullable=False),
        sa.Column("duration_ms", sa.Integer, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("label", sa.Integer, nullable=False, server_default="0"),
        sa.Column("epoch", sa.Integer),
        sa.Index("ix_tracks_start", "camera", "started_ms", "number", "duration_ms", "visits", "label"),
        sa.Index("ix_tracks_duration", "camera", "duration_ms", "started_ms", "visits", "label"),
        sa.Index("ix_tracks_identity", "identity", "started_ms", "number", "duration_ms", "camera", "visits", "label"),
        sa.Index(
            "ix_tracks_returned",
            *("visits", "identity", "started_ms", "number", "duration_ms", "camera", "label"),
            sqlite_where=sa.text("visits > 1"),
        ),
        sa.Index("ix_tracks_open", "epoch", sqlite_where=sa.text("epoch IS NOT NULL")),
        sa.Index("ix_tracks_label", "label", sqlite_where=sa.text("label > 0")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "labels",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, index=True, unique=True),
    )
    for name in ("aliases", "identity_aliases"):
        op.create_table(
            name,
            sa.Column("id", sa.Text, primary_key=True),
            sa.Column("track", sa.Integer, nullable=False, index=True),
        )
    op.create_table(
        "path_chunks",
        sa.Column("place", sa.Integer, primary_key=True),
        sa.Column("track", sa.Integer, nullable=False),
        sa.Column("start_ms", sa.Integer, nullable=False),
        sa.Column("points", sa.LargeBinary, nullable=False),
        sa.Index("ix_path_chunks_start", "track", "start_ms", unique=True),
    )
    op.create_table(
        "path_pieces",
        sa.Column("place", sa.Integer, primary_key=True),
        sa.Column("track", sa.Integer, nullable=False),
        sa.Column("cut_ms", sa.Integer, nullable=False),
        sa.Column("end_ms", sa.Integer, nullable=False),
        sa.Column("points", sa.LargeBinary, nullable=False),
        sa.Index("ix_path_pieces_end", "track", "end_ms"),
    )
    op.create_table(
        "figures",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("camera", sa.Text, nullable=False),
        sa.Column("shape", sa.Text, nullable=False),
        sa.Column("backlog_ms", sa.Integer, nullable=False),
        sa.Column("since_seq", sa.Integer, nullable=False),
        sa.Index("ix_figures_shape", "camera", "shape", unique=True),
    )
    op.create_table(
        "tallies",
        sa.Column("place", sa.Integer, primary_key=True),
        sa.Column("nets", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "uncounted",
        sa.Column("track", sa.Integer, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
    )
    op.create_table(
        "bookmarks",
        sa.Column("track", sa.Integer, primary_key=True),
        sa.Column("figure", sa.Integer, primary_key=True),
        sa.Column("through_ms", sa.Integer, nullable=False),
        sa.Column("state", sa.LargeBinary, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "runs",
        sa.Column("camera", sa.Text, primary_key=True),
        sa.Column("since_ms", sa.Integer, primary_key=True),
        sa.Column("width", sa.Integer, nullable=False),
        sa.Column("height", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "thumbnails",
        sa.Column("track", sa.Integer, primary_key=True),
        sa.Column("jpeg", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "scenes",
        sa.Column("camera", sa.Text, primary_key=True),
        sa.Column("view", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "cameras",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("added", sa.Boolean, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
    )
    op.create_table(
        "cursors",
        sa.Column("outlet", sa.Text, primary_key=True),
        sa.Column("log_id", sa.Text, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
    )
    op.create_table("retained_topics", sa.Column("topic", sa.Text, primary_key=True))
