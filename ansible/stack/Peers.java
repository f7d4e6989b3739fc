import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/** Who may connect: the cluster's accounts on this machine, and the cluster's other machines. */
public final class Peers {
  private static final String IPV4_IN_IPV6 = "0000000000000000FFFF0000";
  // Linux gives its table a page at a time, and can miss a row while other sockets come and go.
  private static final int READINGS = 3;

  public static boolean refuses(SocketChannel accepted) throws IOException {
    if (accepted == null) {
      return false;
    }
    if (refuses(accepted.socket())) {
      return true;
    }
    WebRequests.watch(accepted);
    return false;
  }

  /** Closes the connection if it is refused. */
  public static boolean refuses(Socket accepted) throws IOException {
    boolean isAdmitted = false;
    try {
      isAdmitted = admits(accepted);
    } catch (IOException error) {
      System.err.println("A connection was refused, because its owner is unknown: " + error);
    }
    if (!isAdmitted) {
      accepted.close();
    }
    return !isAdmitted;
  }

  private static boolean admits(Socket accepted) throws IOException {
    InetAddress peer = accepted.getInetAddress();
    if (peer.isLoopbackAddress() || NetworkInterface.getByInetAddress(peer) != null) {
      String account = account(accepted);
      return "0".equals(account) // root can read the cluster's files anyway
          || Arrays.asList(BindAgent.setting("accounts").split(" ")).contains(account);
    }
    String machines = BindAgent.setting("hosts") + " " + BindAgent.setting("clients");
    return Arrays.stream(machines.split(" ")).anyMatch(name -> hasAddress(name, peer));
  }

  private static boolean hasAddress(String name, InetAddress address) {
    try {
      return name.equals("*") || Arrays.asList(InetAddress.getAllByName(name)).contains(address);
    } catch (UnknownHostException error) {
      return false;
    }
  }

  /** The number of the account that holds the other end, or null if none does any longer. */
  private static String account(Socket accepted) throws IOException {
    String peer = hex(accepted.getInetAddress(), accepted.getPort());
    String own = hex(accepted.getLocalAddress(), accepted.getLocalPort());
    String[] row = null;
    for (int reading = 0; row == null && reading < READINGS; reading++) {
      row = row("/proc/net/tcp", ": " + peer + " " + own + " ");
      if (row == null && new File("/proc/net/tcp6").exists()) {
        row = row("/proc/net/tcp6", ": " + widened(peer) + " " + widened(own) + " ");
      }
    }
    // A closed socket has no inode and shows as root's, and what it sent can still be read.
    return row == null || row[9].equals("0") ? null : row[7];
  }

  private static String[] row(String table, String ends) throws IOException {
    try (BufferedReader rows = new BufferedReader(new FileReader(table))) {
      for (String row; (row = rows.readLine()) != null; ) {
        if (row.contains(ends)) {
          return row.trim().split(" +");
        }
      }
      return null;
    }
  }

  private static String hex(InetAddress address, int port) {
    StringBuilder text = new StringBuilder();
    ByteBuffer words = ByteBuffer.wrap(address.getAddress()).order(ByteOrder.nativeOrder());
    while (words.hasRemaining()) {
      text.append(String.format("%08X", words.getInt()));
    }
    return text + String.format(":%04X", port);
  }

  /** Java's clients, such as Beeline, reach an IPv4 address through an IPv6 socket. */
  private static String widened(String end) {
    return end.indexOf(':') == 8 ? IPV4_IN_IPV6 + end : end;
  }
}
