import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Refuses what another site's page asks through the owner's browser, on one connection.
 *
 * After DNS rebinding, such a request has the site's name as its Host. Without rebinding it has
 * the site as its Origin, and WebHDFS and /jmx would let every origin read the answer.
 */
public final class WebRequests {
  private static final Map<SocketChannel, WebRequests> WATCHED =
      Collections.synchronizedMap(new WeakHashMap<>());
  private static final int LONGEST_HEAD = 128 * 1024; // twice what Hadoop's servers take
  private static final byte[] REFUSAL = ("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n"
      + "The cluster refuses other sites. Use the address that `harness cluster status` shows.\n")
      .getBytes(StandardCharsets.US_ASCII);

  private enum Verdict { PASS, REFUSE, NOT_A_BROWSER }

  private final InetAddress own;
  private final StringBuilder head = new StringBuilder();
  private boolean isPastMethod;
  private long bodyLeft;

  private WebRequests(InetAddress own) {
    this.own = own;
  }

  static void watch(SocketChannel accepted) {
    WATCHED.put(accepted, new WebRequests(accepted.socket().getLocalAddress()));
  }

  /** Follows a read of `count` bytes. After a refusal, the server sees the stream's end instead. */
  public static int inspect(int count, SocketChannel channel, ByteBuffer buffer) throws IOException {
    WebRequests requests = count > 0 ? WATCHED.get(channel) : null;
    Verdict verdict = requests == null ? Verdict.PASS : requests.follow(buffer, count);
    if (verdict == Verdict.NOT_A_BROWSER) {
      WATCHED.remove(channel);
    } else if (verdict == Verdict.REFUSE) {
      buffer.position(buffer.position() - count);
      channel.shutdownInput();
      channel.write(ByteBuffer.wrap(REFUSAL));
      channel.shutdownOutput();
      return -1;
    }
    return count;
  }

  private Verdict follow(ByteBuffer buffer, int count) {
    Verdict verdict = Verdict.PASS;
    for (int at = buffer.position() - count; at < buffer.position() && verdict == Verdict.PASS; ) {
      if (bodyLeft > 0) {
        long skipped = Math.min(bodyLeft, buffer.position() - at);
        bodyLeft -= skipped;
        at += skipped;
      } else {
        verdict = add((char) (buffer.get(at++) & 0xff));
      }
    }
    return verdict;
  }

  private Verdict add(char next) {
    if (!isPastMethod && (next < ' ' || next > '~')) {
      return Verdict.NOT_A_BROWSER; // the binary protocols all end here, within five bytes
    }
    isPastMethod |= next == ' ';
    if (head.append(next).length() > LONGEST_HEAD) {
      return Verdict.REFUSE;
    }
    if (next != '\n' || head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      return Verdict.PASS;
    }
    String whole = head.toString().toLowerCase(Locale.ROOT);
    head.setLength(0);
    isPastMethod = false;
    return judge(whole);
  }

  private Verdict judge(String request) {
    String host = header(request, "host"), origin = header(request, "origin");
    boolean isOwnPage = origin.isEmpty() || origin.equals("http://" + host)
        // The NameNode's file browser reads and writes at the DataNodes.
        || origin.endsWith(":" + BindAgent.setting("namenode_web_port"))
            && isOurs(origin.replace("http://", ""));
    // A script or an image has no Origin. A link from elsewhere shows the other site nothing.
    boolean isEmbedded = header(request, "sec-fetch-site").equals("cross-site")
        && origin.isEmpty() && !header(request, "sec-fetch-dest").equals("document");
    if (!(host.isEmpty() || isOurs(host)) || !isOwnPage || isEmbedded) {
      return Verdict.REFUSE;
    }
    String length = header(request, "content-length");
    bodyLeft = length.matches("\\d{1,18}") ? Long.parseLong(length) : 0;
    return header(request, "transfer-encoding").isEmpty() ? Verdict.PASS : Verdict.NOT_A_BROWSER;
  }

  private static String header(String request, String name) {
    int line = request.indexOf("\r\n" + name + ":");
    int value = line + name.length() + 3;
    return line < 0 ? "" : request.substring(value, request.indexOf("\r\n", value)).trim();
  }

  /** The name is never looked up, because its owner could answer with any address. */
  private boolean isOurs(String authority) {
    String name = authority.replaceFirst(":\\d+$", "");
    String listed = "localhost 127.0.0.1 [::1] " + own.getHostAddress() + " " + BindAgent.setting("hosts");
    try {
      return Arrays.asList(listed.toLowerCase(Locale.ROOT).split(" ")).contains(name)
          // Hadoop's services also call each other by these names.
          || name.equalsIgnoreCase(own.getCanonicalHostName())
          || name.equalsIgnoreCase(InetAddress.getLocalHost().getHostName())
          || name.equalsIgnoreCase(InetAddress.getLocalHost().getCanonicalHostName());
    } catch (UnknownHostException error) {
      return false;
    }
  }
}
