import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.Trash;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.tools.CopyListing;
import org.apache.hadoop.tools.CopyListingFileStatus;
import org.apache.hadoop.tools.DistCp;
import org.apache.hadoop.tools.DistCpContext;
import org.apache.hadoop.tools.DistCpOptions;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;

/**
 * Works on files in HDFS and in the store, for hadoop.py. A request is a line of JSON: a list of the
 * verb and its arguments. Only Hadoop's own client can use the keys in the credential store.
 */
public final class Files {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int THREADS = 4;
  private static final int QUIT_MS = 10_000;
  private static Configuration conf;
  private static volatile String copying; // the name of the job under way
  private static List<String> pairs; // source, destination, source, …

  public static void main(String[] arguments) throws Exception {
    conf = new Configuration();
    Runtime.getRuntime().addShutdownHook(new Thread(Files::quit));
    ExecutorService worker = Executors.newSingleThreadExecutor();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null; ) {
      List<String> request = Arrays.asList(JSON.readValue(line, String[].class));
      worker.submit(() -> answer(request.get(0), request.subList(1, request.size())));
    }
    quit();
  }

  /** The harness has ended, so no work may go on, here or on YARN. */
  private static void quit() {
    try {
      String job = copying;
      if (job != null) {
        Executors.newSingleThreadExecutor().submit(() -> stop(job)).get(QUIT_MS, TimeUnit.MILLISECONDS);
      }
    } catch (Exception unreachable) {
      // The next command stops the job.
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private static Void answer(String verb, List<String> arguments) throws IOException {
    Map<String, Object> answer;
    try {
      answer = Collections.singletonMap("value", carryOut(verb, arguments));
    } catch (Throwable error) {
      answer = Collections.singletonMap("error", error.toString());
    }
    System.out.println(JSON.writeValueAsString(answer));
    return null;
  }

  private static Object carryOut(String verb, List<String> arguments) throws Exception {
    switch (verb) {
      case "list": return each(arguments, folder -> list(folder, "", new TreeMap<>()));
      case "digest": return each(arguments, Files::digest);
      case "delete": return delete(arguments);
      case "stop": return stop(arguments.get(0));
      case "copy": return copy(arguments.get(0), arguments.subList(1, arguments.size()));
      default: throw new IllegalArgumentException(verb);
    }
  }

  private interface Work {
    Object on(Path path) throws IOException;
  }

  private static List<Object> each(List<String> paths, Work work) throws Exception {
    ForkJoinPool pool = new ForkJoinPool(THREADS);
    try {
      return pool.submit(() -> paths.parallelStream().map(path -> {
        try {
          return work.on(new Path(path));
        } catch (IOException error) {
          throw new UncheckedIOException(error);
        }
      }).collect(Collectors.toList())).get();
    } finally {
      pool.shutdown();
    }
  }

  /** Each entry's size (-1 for a folder), time of change, and whether a writer holds it open. */
  private static Object list(Path folder, String prefix, Map<String, Object> found) throws IOException {
    FileSystem fs = folder.getFileSystem(conf);
    try {
      for (FileStatus entry : fs.listStatus(folder)) {
        Path path = entry.getPath();
        boolean isOpen = entry.isFile() && fs instanceof DistributedFileSystem
            && !((DistributedFileSystem) fs).isFileClosed(path);
        long size = entry.isFile() ? entry.getLen() : -1;
        if (entry.isFile() || fs instanceof DistributedFileSystem) { // a store's folders mean nothing
          found.put(prefix + path.getName(), Arrays.asList(size, entry.getModificationTime(), isOpen));
        }
        if (entry.isDirectory()) {
          list(path, prefix + path.getName() + "/", found);
        }
      }
    } catch (FileNotFoundException gone) {
      // An absent folder holds nothing.
    }
    return found;
  }

  private static Object digest(Path file) throws IOException {
    FileSystem fs = file.getFileSystem(conf);
    try (InputStream in = fs.openFile(file).opt("fs.option.openfile.read.policy", "sequential").build().get()) {
      return DigestUtils.sha256Hex(in);
    } catch (Exception error) {
      if (!fs.exists(file)) {
        return "absent";
      }
      throw new IOException(error);
    }
  }

  /** Deletes the paths, never recursively. Returns the folders that are not empty and so remain. */
  private static List<String> delete(List<String> paths) throws IOException {
    List<String> kept = new ArrayList<>();
    for (String path : paths) {
      FileSystem fs = new Path(path).getFileSystem(conf);
      try {
        boolean isFileInHdfs = fs instanceof DistributedFileSystem && fs.isFile(new Path(path));
        if (!(isFileInHdfs && Trash.moveToAppropriateTrash(fs, new Path(path), conf))) {
          fs.delete(new Path(path), false);
        }
      } catch (PathIsNotEmptyDirectoryException notEmpty) {
        if (fs instanceof DistributedFileSystem || fs.listFiles(new Path(path), true).hasNext()) {
          kept.add(path);
        }
      }
    }
    return kept;
  }

  /** Kills the copy job that runs on YARN under this name. */
  private static boolean stop(String name) throws Exception {
    try (YarnClient yarn = YarnClient.createYarnClient()) {
      yarn.init(conf);
      yarn.start();
      EnumSet<YarnApplicationState> active = EnumSet.range(YarnApplicationState.NEW, YarnApplicationState.RUNNING);
      boolean stopped = false;
      for (ApplicationReport job : yarn.getApplications(active)) {
        if (job.getName().equals("distcp: " + name)) {
          yarn.killApplication(job.getApplicationId());
          stopped = true;
        }
      }
      return stopped;
    }
  }

  private static boolean copy(String name, List<String> files) throws Exception {
    pairs = files;
    Configuration job = new Configuration(conf);
    job.addResource("mapred-site.xml");
    job.set("mapreduce.job.name", name);
    job.setInt("mapreduce.map.maxattempts", 2);
    job.setClass("distcp.copy.listing.class", Listing.class, CopyListing.class);
    Path root = new Path(new Path(files.get(1)), "/");
    // A store has no rename, so the tasks write in place. No partition points there yet.
    DistCpOptions options = new DistCpOptions.Builder(Arrays.asList(new Path(files.get(0))), root)
        .withOverwrite(true).withDirectWrite(true).maxMaps(job.getInt("mapreduce.job.running.map.limit", 4)).build();
    copying = name;
    try {
      return new DistCp(job, options).execute().isSuccessful();
    } finally {
      copying = null;
    }
  }

  /** Lets one job copy each file to a place of its own. DistCp's listing knows only one target. */
  public static final class Listing extends CopyListing {
    private long bytes;

    public Listing(Configuration conf, Credentials credentials) {
      super(conf, credentials);
    }

    @Override
    protected void doBuildListing(Path listing, DistCpContext context) throws IOException {
      try (SequenceFile.Writer writer = SequenceFile.createWriter(getConf(),
          SequenceFile.Writer.file(listing), SequenceFile.Writer.keyClass(Text.class),
          SequenceFile.Writer.valueClass(CopyListingFileStatus.class),
          SequenceFile.Writer.compression(SequenceFile.CompressionType.NONE))) {
        for (int i = 0; i < pairs.size(); i += 2) {
          Path source = new Path(pairs.get(i));
          FileStatus status = source.getFileSystem(getConf()).getFileStatus(source);
          bytes += status.getLen();
          // Without its length, DistCp takes a file for endless, and starts a task for every other one.
          writer.append(new Text(new Path(pairs.get(i + 1)).toUri().getPath()),
              new CopyListingFileStatus(status, 0, status.getLen()));
          writer.sync();
        }
      }
    }

    @Override
    protected void validatePaths(DistCpContext context) {}

    @Override
    protected long getBytesToCopy() {
      return bytes;
    }

    @Override
    protected long getNumberOfPaths() {
      return pairs.size() / 2;
    }
  }
}
