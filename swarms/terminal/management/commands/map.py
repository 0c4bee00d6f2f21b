from swarms.terminal.launching import LaunchCommand


class Command(LaunchCommand):
    help = "Put one agent on each target, with no parent model call, and wait for the table."
    mode = "map"
