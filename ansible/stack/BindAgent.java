import java.io.FileInputStream;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * Puts the cluster's rules of access into Java's own socket classes, below every server.
 *
 * A server listens on the node's address only, accepts only those whom Peers admits, and reads
 * only the HTTP requests that WebRequests passes. Hadoop has no settings for this short of
 * Kerberos. The argument is the path of access.properties.
 */
public final class BindAgent {
  // Trino's Java has class files that need a later API than Java 8 has.
  private static final int API =
      System.getProperty("java.version").startsWith("1.8") ? Opcodes.ASM5 : 8 << 16;
  private static final List<String> PATCHED = Arrays.asList(
      "java/net/AbstractPlainSocketImpl", "java/net/ServerSocket", "sun/nio/ch/Net",
      "sun/nio/ch/ServerSocketChannelImpl", "sun/nio/ch/SocketChannelImpl",
      "org/apache/hadoop/hdfs/server/datanode/DataNode$DataTransfer",
      "org/apache/hadoop/hdfs/server/datanode/DataXceiver");
  private static final Properties SETTINGS = new Properties();

  public static void premain(String file, Instrumentation instrumentation) throws Exception {
    try (InputStream settings = new FileInputStream(file)) {
      SETTINGS.load(settings);
    }
    for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
      if (PATCHED.contains(loaded.getName().replace('.', '/'))) {
        throw new IllegalStateException(loaded + " was loaded too early to be guarded.");
      }
    }
    instrumentation.addTransformer(new ClassFileTransformer() {
      @Override
      public byte[] transform(
          ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] code) {
        return PATCHED.contains(name) ? patch(name, code) : null;
      }
    });
  }

  static String setting(String name) {
    return SETTINGS.getProperty(name, "");
  }

  /** Turns "every interface" into the node's address. The client tools have none. */
  public static InetAddress narrow(InetAddress address) throws Exception {
    boolean isOpen = address.isAnyLocalAddress() && !setting("address").isEmpty();
    return isOpen ? InetAddress.getByName(setting("address")) : address;
  }

  private static byte[] patch(String owner, byte[] code) {
    try {
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      new ClassReader(code).accept(new ClassVisitor(API, writer) {
        @Override
        public MethodVisitor visitMethod(
            int access, String name, String descriptor, String signature, String[] exceptions) {
          MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
          String member = owner.substring(owner.lastIndexOf('/') + 1) + "." + name;
          if (member.equals("DataNode$DataTransfer.run") || member.equals("DataXceiver.writeBlock")) {
            return BlockCopies.waiting(API, method);
          }
          switch (member + descriptor) {
            case "Net.bind(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V":
              return narrowing(method, 2);
            case "AbstractPlainSocketImpl.bind(Ljava/net/InetAddress;I)V":
              return narrowing(method, 1); // slot 0 holds `this`
            case "ServerSocket.accept()Ljava/net/Socket;":
            case "ServerSocketChannelImpl.accept()Ljava/nio/channels/SocketChannel;":
            case "ServerSocketChannelImpl.blockingAccept(J)Ljava/nio/channels/SocketChannel;":
              return refusing(method, descriptor);
            case "SocketChannelImpl.read(Ljava/nio/ByteBuffer;)I":
              return inspecting(method);
            default:
              return method;
          }
        }
      }, 0);
      return writer.toByteArray();
    } catch (Throwable error) {
      // Java would ignore the error, and the server would be open to everyone.
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
      return null;
    }
  }

  private static MethodVisitor narrowing(MethodVisitor bind, int addressSlot) {
    bind.visitVarInsn(Opcodes.ALOAD, addressSlot);
    bind.visitMethodInsn(Opcodes.INVOKESTATIC, "BindAgent", "narrow",
        "(Ljava/net/InetAddress;)Ljava/net/InetAddress;", false);
    bind.visitVarInsn(Opcodes.ASTORE, addressSlot);
    return bind;
  }

  /** After a refusal the method starts again, so the server never sees that connection. */
  private static MethodVisitor refusing(MethodVisitor accept, String descriptor) {
    int freeSlot = Type.getArgumentsAndReturnSizes(descriptor) >> 2;
    String refuses = "(" + Type.getReturnType(descriptor).getDescriptor() + ")Z";
    Label start = new Label(); // it needs no frame, since Java does not verify its own classes
    accept.visitLabel(start);
    return new MethodVisitor(API, accept) {
      @Override
      public void visitInsn(int opcode) {
        if (opcode == Opcodes.ARETURN) {
          accept.visitInsn(Opcodes.DUP);
          accept.visitVarInsn(Opcodes.ASTORE, freeSlot);
          accept.visitMethodInsn(Opcodes.INVOKESTATIC, "Peers", "refuses", refuses, false);
          accept.visitJumpInsn(Opcodes.IFNE, start);
          accept.visitVarInsn(Opcodes.ALOAD, freeSlot);
        }
        accept.visitInsn(opcode);
      }
    };
  }

  private static MethodVisitor inspecting(MethodVisitor read) {
    return new MethodVisitor(API, read) {
      @Override
      public void visitInsn(int opcode) {
        if (opcode == Opcodes.IRETURN) {
          read.visitVarInsn(Opcodes.ALOAD, 0);
          read.visitVarInsn(Opcodes.ALOAD, 1);
          read.visitMethodInsn(Opcodes.INVOKESTATIC, "WebRequests", "inspect",
              "(ILjava/nio/channels/SocketChannel;Ljava/nio/ByteBuffer;)I", false);
        }
        read.visitInsn(opcode);
      }
    };
  }
}
