import java.io.IOException;
import java.net.Socket;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Makes a DataNode keep its socket open until the DataNode that it sends a block to has accepted it.
 *
 * A DataNode that copies a block expects no answer, so it has often closed its socket before the
 * receiver asks who owns it. Peers must refuse such a connection, and the copy would be lost.
 */
public final class BlockCopies {
  private static final int WAIT_MS = 30_000;

  /** Adds the wait to a method that opens a socket with `newSocket`, and ends by closing it. */
  static MethodVisitor waiting(int api, MethodVisitor sender) {
    return new MethodVisitor(api, sender) {
      private boolean hasNewSocket;
      private int socketSlot = -1;

      @Override
      public void visitMethodInsn(
          int opcode, String owner, String name, String descriptor, boolean isInterface) {
        if (name.equals("closeStream") && socketSlot >= 0) { // which closes the socket too
          sender.visitVarInsn(Opcodes.ALOAD, socketSlot);
          sender.visitMethodInsn(
              Opcodes.INVOKESTATIC, "BlockCopies", "awaitReceiver", "(Ljava/net/Socket;)V", false);
        }
        sender.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        hasNewSocket = name.equals("newSocket");
      }

      @Override
      public void visitVarInsn(int opcode, int slot) {
        if (hasNewSocket && opcode == Opcodes.ASTORE) {
          socketSlot = slot;
        }
        hasNewSocket = false;
        sender.visitVarInsn(opcode, slot);
      }
    };
  }

  /** Ends the output, and waits until the receiver answers or closes its own end. */
  public static void awaitReceiver(Socket socket) {
    SocketChannel channel = socket == null ? null : socket.getChannel();
    if (channel == null || socket.isOutputShutdown() || !channel.isConnected()) {
      return;
    }
    try (Selector selector = Selector.open()) {
      channel.shutdownOutput().configureBlocking(false).register(selector, SelectionKey.OP_READ);
      selector.select(WAIT_MS);
    } catch (IOException broken) {
      // There is then nobody to wait for.
    }
  }
}
