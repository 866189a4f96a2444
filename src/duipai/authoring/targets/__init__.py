"""Lists the judges that a problem can be packaged for, with a module each."""

from duipai.authoring.targets import hydro, kattis, lemon, luogu, timus

TARGETS = {
    "hydro": hydro.TARGET,
    "luogu": luogu.TARGET,
    "kattis": kattis.TARGET,
    "lemon": lemon.TARGET,
    "timus": timus.TARGET,
}
