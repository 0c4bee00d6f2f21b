from swarms.terminal.launching import LaunchCommand


class Command(LaunchCommand):
    help = "Give a goal to a head, which decides what to spawn, and wait for its answer."
    mode = "run"
