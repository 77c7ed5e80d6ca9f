"""Draws the bar chart of docs/performance.md."""

from html import escape
from pathlib import Path

LEFT, WIDTH, ROW = 250, 420, 20


def write_speedup_chart(path: Path, title: str, bars: list[tuple[str, str, float]]) -> None:
    """Each bar is a group, a label and a ratio. A line marks the ratio 1."""
    scale = WIDTH / max(ratio for _, _, ratio in bars)
    parts = []
    y, current = ROW, None

    def text(x: float, words: str, style: str = "") -> None:
        parts.append(f'<text x="{x:.0f}" y="{y}"{style}>{escape(words)}</text>')

    text(LEFT, title, ' font-size="14" font-weight="bold"')
    for group, label, ratio in bars:
        if group != current:
            y, current = y + ROW + 6, group
            text(LEFT - 8, f"{group} cases", ' text-anchor="end" font-weight="bold"')
        y += ROW
        text(LEFT - 8, label, ' text-anchor="end"')
        size = f'width="{ratio * scale:.0f}" height="14"'
        parts.append(f'<rect x="{LEFT}" y="{y - 11}" {size} fill="#3b75af"/>')
        text(LEFT + max(ratio, 1) * scale + 6, f"{ratio:.2f}x")
    parts.append(f'<path d="M{LEFT + scale:.0f} {2 * ROW}V{y + 8}" stroke="#222"/>')

    size = f'width="{LEFT + WIDTH + 60}" height="{y + ROW}"'
    font = 'font-family="sans-serif" font-size="12" fill="#222"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
        f'<rect {size} fill="#fff"/>',
    ]
    path.write_text("\n".join([*lines, *parts, "</svg>\n"]))
