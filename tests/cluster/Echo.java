import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** Sends back what it reads, through Java's `stream` or `channel` sockets. Prints its port first. */
public final class Echo {
  public static void main(String[] arguments) throws IOException {
    boolean isChannel = arguments[0].equals("channel");
    ServerSocket server = isChannel ? ServerSocketChannel.open().socket() : new ServerSocket();
    server.bind(new InetSocketAddress("127.0.0.1", 0));
    System.out.println(server.getLocalPort());
    while (true) {
      try (Socket peer = server.accept()) {
        System.out.println(peer.getPort());
        SocketChannel channel = peer.getChannel();
        if (isChannel) {
          for (ByteBuffer buffer = ByteBuffer.allocate(4096); channel.read(buffer) > 0; buffer.clear()) {
            buffer.flip();
            channel.write(buffer);
          }
        } else {
          for (int next; (next = peer.getInputStream().read()) >= 0; ) {
            peer.getOutputStream().write(next);
          }
        }
      }
    }
  }
}
