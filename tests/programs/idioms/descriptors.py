import io
import os

take = io.BytesIO(os.read(0, os.fstat(0).st_size)).readline
take()
os.write(1, b"%d\n" % sum(map(int, take().split())))
