"""Tells whether Textual still has messages to deliver."""

from textual.message_pump import MessagePump
from textual.widget import Widget


def has_settled(screen: Widget) -> bool:
    """Say whether a screen is mounted, and no message is on its way through it."""
    for widget in screen.walk_children(Widget, with_self=True):
        if not widget.is_mounted or (widget.is_running and has_messages(widget)):
            return False
    return True


def has_messages(node: MessagePump) -> bool:
    """Say whether a widget or the app has a message that it has not begun to handle."""
    # Textual takes the next message out of the queue early, to see whether two can be merged. The
    # public size leaves that one out.
    return node.message_queue_size > 0 or node._pending_message is not None
