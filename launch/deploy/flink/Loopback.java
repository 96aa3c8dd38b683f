import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;

/**
 * Runs the main class that its first argument names, with "every interface" redefined as loopback.
 * Beam's servers listen on every interface whatever host they are given, ask for no credentials,
 * and run any program that a job names.
 */
public final class Loopback {
  public static void main(String[] args) throws Exception {
    Object addresses = field(InetAddress.class, "impl").get(null);
    field(addresses.getClass(), "anyLocalAddress").set(addresses, InetAddress.getLoopbackAddress());
    if (!new InetSocketAddress(0).getAddress().isLoopbackAddress()) {
      throw new IllegalStateException("this Java cannot be kept to loopback; use Java 17");
    }
    // A test's cluster must not outlive it, even if the test is killed.
    String owner = System.getenv("FLINK_OWNER");
    if (owner != null) {
      ProcessHandle.of(Long.parseLong(owner)).orElseThrow().onExit().thenRun(() -> Runtime.getRuntime().halt(1));
    }
    Object rest = Arrays.copyOfRange(args, 1, args.length);
    Class.forName(args[0]).getMethod("main", String[].class).invoke(null, rest);
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
