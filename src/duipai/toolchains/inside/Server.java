package duipai;

import java.io.*;
import java.lang.reflect.*;
import java.nio.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.FutureTask;

/** Serves each run in a new class loader of a warm JVM. runners/exchange.py describes the records. */
public final class Server {
    private static final int EXCHANGE = 202, INPUT = 203, OUTPUT = 204, ERRORS = 205, OUTPUT_FILE = 206;
    private static final int COUNT = 0, FINISHED = 1, ARGUMENT_COUNT = 2, ARGUMENTS_AT = 4, INPUTS_AT = 5;
    private static final int TEXTS_END = 6, TEXTS_LIMIT = 7, HEADER = 8;
    private static final FileDescriptor[] STANDARD = {FileDescriptor.in, FileDescriptor.out, FileDescriptor.err};
    private static final Field LINE_READER = lineReaderField();
    private static final Map<String, Optional<byte[]>> CLASS_FILES = new HashMap<>();

    private final String mainClass;
    private final Path classFolder;
    private final ThreadGroup threads = new ThreadGroup("main") {
        @Override public void uncaughtException(Thread thread, Throwable error) {
            if (!(error instanceof Exit)) super.uncaughtException(thread, error);
        }
    };
    private final RandomAccessFile input = open(INPUT), output = open(OUTPUT), errors = open(ERRORS), outputFile = open(OUTPUT_FILE);
    private final RandomAccessFile[] streams = new RandomAccessFile[3];
    private volatile int exitCode;
    private volatile long outputAtExit, outputFileAtExit;

    private static final class Exit extends Error {}

    private final class Loader extends ClassLoader {
        Loader() { super(Server.class.getClassLoader()); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) return loaded;
            byte[] code = CLASS_FILES.computeIfAbsent(name, Server.this::readClass).orElse(null);
            return code == null ? super.loadClass(name, resolve) : defineClass(name, code, 0, code.length);
        }
    }

    private Server(String mainClass) throws IOException {
        String classPath = System.getProperty("java.class.path");
        this.mainClass = mainClass;
        classFolder = Paths.get(classPath.substring(classPath.lastIndexOf(File.pathSeparatorChar) + 1));
        Duipai.onExit = code -> {
            end(code);
            throw new Exit();
        };
    }

    public static void main(String[] arguments) throws Exception {
        Server server = new Server(arguments[0]);
        FutureTask<Void> serving = new FutureTask<>(server::serve);
        new Thread(server.threads, serving, "main").start(); // each run's main is called on this thread
        try {
            serving.get();
        } finally {
            System.exit(1);
        }
    }

    private static String path(int descriptor) { return System.getenv("DUIPAI_CHANNEL") + descriptor; }

    private static RandomAccessFile open(int descriptor) throws IOException {
        return new RandomAccessFile(path(descriptor), "rw");
    }

    private Optional<byte[]> readClass(String name) {
        try {
            byte[] code = Files.readAllBytes(classFolder.resolve(name.replace('.', '/') + ".class"));
            if (new String(code, "ISO-8859-1").contains("/dev/std")) System.exit(1); // here those are the channel's pipes
            return Optional.of(code);
        } catch (IOException notTheProgramsOwn) {
            return Optional.empty();
        }
    }

    private Void serve() throws Exception {
        FileChannel file = open(EXCHANGE).getChannel();
        ByteBuffer exchange = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size()).order(ByteOrder.nativeOrder());
        InputStream go = new FileInputStream(copy(FileDescriptor.in, new FileDescriptor()));
        OutputStream done = new FileOutputStream(copy(FileDescriptor.out, new FileDescriptor()));
        for (done.write(0); go.read() >= 0; done.write(0)) answerBatch(exchange);
        return null;
    }

    private void answerBatch(ByteBuffer exchange) throws Exception {
        LongBuffer numbers = exchange.asLongBuffer();
        ByteBuffer requests = exchange.duplicate(), texts = exchange.duplicate();
        int count = (int) numbers.get(COUNT), argumentCount = (int) numbers.get(ARGUMENT_COUNT);
        numbers.position(HEADER + 2 * count);
        requests.position((int) numbers.get(ARGUMENTS_AT));
        texts.position((int) numbers.get(TEXTS_END));
        String[] words = new String(next(requests, numbers.get(INPUTS_AT) - requests.position()), "UTF-8").split("\0", -1);
        for (int at = 0; at < count; at++) {
            String[] arguments = Arrays.copyOfRange(words, at * argumentCount, (at + 1) * argumentCount);
            answer(numbers.get(HEADER + at), arguments, next(requests, numbers.get(HEADER + count + at)), numbers, texts);
            numbers.put(TEXTS_END, texts.position()).put(FINISHED, at + 1);
            if (exitCode != 0 || texts.position() >= numbers.get(TEXTS_LIMIT)) return;
        }
    }

    private static byte[] next(ByteBuffer buffer, long size) {
        byte[] content = new byte[(int) size];
        buffer.get(content);
        return content;
    }

    private void answer(long seed, String[] arguments, byte[] data, LongBuffer replies, ByteBuffer texts) throws Exception {
        input.seek(0);
        input.write(data);
        input.setLength(data.length);
        Duipai.beginRun(seed);
        long started = System.nanoTime();
        run(arguments);
        long elapsed = System.nanoTime() - started; // stands for CPU time too, which would count the compiler's threads
        byte[] printed = collect(output, outputAtExit), complaints = collect(errors, errors.length());
        byte[] filed = collect(outputFile, outputFileAtExit);
        replies.put(File.separatorChar == '\\' ? exitCode : (exitCode & 255) << 8).put(elapsed).put(elapsed).put(0);
        replies.put(printed.length).put(complaints.length).put(filed.length);
        texts.put(printed).put(complaints).put(filed);
    }

    private void run(String[] arguments) throws Exception {
        // Programs also reach the streams through FileDescriptor.out, and may close them there.
        for (int i = 0; i < 3; i++) {
            if (streams[i] == null) streams[i] = open(INPUT + i);
            streams[i].seek(0);
            copy(streams[i].getFD(), STANDARD[i]);
        }
        System.setIn(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        System.setOut(new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 128), true));
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true));
        if (LINE_READER != null) LINE_READER.set(null, null);
        exitCode = 0;
        outputAtExit = -1;
        callMain(arguments);
        Thread.interrupted();
        for (Thread running; (running = anyAwaitedThread()) != null;) running.join();
        end(exitCode);
        for (int i = 0; i < 3; i++) {
            if (STANDARD[i].valid()) continue;
            copy(STANDARD[i], streams[i].getFD());
            streams[i].close();
            streams[i] = null;
        }
    }

    /** A JVM does not wait for daemons, such as the workers of a parallel stream. */
    private Thread anyAwaitedThread() {
        Thread[] all = new Thread[threads.activeCount() + 16];
        for (int i = threads.enumerate(all); i-- > 0;) if (!all[i].isDaemon() && all[i] != Thread.currentThread()) return all[i];
        return null;
    }

    private void callMain(String[] arguments) {
        try {
            Class<?> program = new Loader().loadClass(mainClass);
            Method main = mainOf(program, String[].class);
            if (main == null) main = mainOf(program);
            Object instance = Modifier.isStatic(main.getModifiers()) ? null : opened(program.getDeclaredConstructor()).newInstance();
            opened(main).invoke(instance, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
        } catch (ReflectiveOperationException | LinkageError failure) {
            Throwable cause = failure.getCause() == null ? failure : failure.getCause();
            if (outputAtExit < 0) exitCode = 1;
            threads.uncaughtException(Thread.currentThread(), cause);
        }
    }

    /** From Java 25 on, main need not be public or static, or take arguments. */
    private static Method mainOf(Class<?> program, Class<?>... parameters) {
        try {
            return program == null ? null : program.getDeclaredMethod("main", parameters);
        } catch (NoSuchMethodException inherited) {
            return mainOf(program.getSuperclass(), parameters);
        }
    }

    private static <T extends AccessibleObject> T opened(T member) {
        member.setAccessible(true);
        return member;
    }

    /** Java 25's IO.readln keeps its reader, with what the last run left unread. */
    private static Field lineReaderField() {
        try {
            for (Field field : Class.forName("java.lang.IO").getDeclaredFields())
                if (field.getType() == BufferedReader.class) return opened(field);
        } catch (ClassNotFoundException older) {}
        return null;
    }

    /** What is printed after the first exit, by a `finally` say, was never printed. */
    private synchronized void end(int code) {
        try {
            if (outputAtExit >= 0) return;
            exitCode = code;
            outputFileAtExit = outputFile.length();
            outputAtExit = output.length();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static byte[] collect(RandomAccessFile stream, long size) throws IOException {
        byte[] content = new byte[(int) size];
        if (stream.length() == 0) return content;
        stream.seek(0);
        stream.readFully(content);
        stream.setLength(0);
        return content;
    }

    private static FileDescriptor copy(FileDescriptor from, FileDescriptor to) throws IllegalAccessException {
        for (Field field : DESCRIPTOR_FIELDS) field.set(to, field.getName().equals("parent") ? null : field.get(from));
        return to;
    }

    private static final List<Field> DESCRIPTOR_FIELDS = descriptorFields("fd", "handle", "closed", "parent", "otherParents");

    /** Only Windows is sure to have a handle. */
    private static List<Field> descriptorFields(String... names) {
        List<Field> fields = new ArrayList<>();
        for (Field field : FileDescriptor.class.getDeclaredFields())
            if (Arrays.asList(names).contains(field.getName())) fields.add(opened(field));
        return fields;
    }
}
