package io.arraylane.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.xml.XmlEscapers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * One S3 bucket in memory, on 127.0.0.1. It notes each request, and can be told to misbehave. It
 * has no multipart uploads, and gives a listing in one page.
 */
public final class S3Server implements AutoCloseable {
  public static final String BUCKET = "bucket";

  /** {@code start} and {@code end} are the range that a GET of an object asks for, or else 0. */
  public record Request(String method, String key, long start, long end) {}

  public enum Answer {
    WHOLE,
    /** The connection closes after the first bytes of the body. */
    CUT,
    /** Status 503. */
    SLOW_DOWN
  }

  /** Called for one GET of an object at a time. The object has been looked up by then. */
  public interface Fault {
    Answer to(Request request);
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Stored(byte[] bytes, String tag) {}

  static {
    // Or each small response would wait 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final NavigableMap<String, Stored> objects = new ConcurrentSkipListMap<>();
  private final List<Request> requests = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private Fault fault = request -> Answer.WHOLE;

  public S3Server() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/" + BUCKET, this::serve);
    server.setExecutor(threads);
    server.start();
  }

  public String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** For a JVM with Spark. With all of this given, S3A asks no other host for anything. */
  public String[] s3aOptions() {
    return Stream.concat(
            Stream.of("-Daws.disableEc2Metadata=true", "-Daws.region=us-east-1"),
            Stream.of(
                    "endpoint=" + endpoint(),
                    "endpoint.region=us-east-1",
                    "cross.region.access.enabled=false",
                    "path.style.access=true",
                    "connection.ssl.enabled=false",
                    "aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                    "access.key=dummy",
                    "secret.key=dummy",
                    "multiobjectdelete.enable=false",
                    "fast.upload.buffer=array",
                    // Or Hadoop 3.5 would fetch any file of a test's size whole.
                    "analytics.accelerator.physicalio.small.objects.prefetching.enabled=false",
                    "connection.timeout=30s",
                    "retry.interval=1ms",
                    "retry.throttle.interval=1ms")
                .map("-Dspark.hadoop.fs.s3a."::concat))
        .toArray(String[]::new);
  }

  public void put(String key, byte[] bytes) {
    objects.put(key, new Stored(bytes, '"' + UUID.randomUUID().toString() + '"'));
  }

  /** Stores the folder's files under the prefix, and returns their keys. */
  public List<String> putFiles(String prefix, Path folder) throws IOException {
    List<String> keys = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".parquet")).toList()) {
        String key = prefix + "/" + folder.relativize(file);
        put(key, Files.readAllBytes(file));
        keys.add(key);
      }
    }
    return keys;
  }

  /** Gives each object a new ETag, so that a client's cache of its bytes is of no use. */
  public void outdateCaches() {
    objects.forEach((key, object) -> put(key, object.bytes()));
  }

  public byte[] get(String key) {
    return objects.get(key).bytes();
  }

  public synchronized void misbehave(Fault next) {
    fault = next;
  }

  /** The requests since the last call. */
  public synchronized List<Request> takeRequests() {
    List<Request> taken = List.copyOf(requests);
    requests.clear();
    return taken;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private synchronized Answer note(Request request) {
    requests.add(request);
    return request.end() > 0 ? fault.to(request) : Answer.WHOLE;
  }

  private void serve(HttpExchange call) throws IOException {
    try (call) {
      String method = call.getRequestMethod();
      String key = keyOf(call.getRequestURI().getPath());
      Stored object = objects.get(key);
      if (method.equals("GET") && object != null) {
        download(call, key, object);
        return;
      }
      note(new Request(method, key, 0, 0));
      if (method.equals("GET") && key.isEmpty()) {
        reply(call, 200, list(call.getRequestURI().getRawQuery()));
      } else if (method.equals("PUT")) {
        upload(call, key);
      } else if (method.equals("DELETE")) {
        objects.remove(key);
        call.sendResponseHeaders(204, -1);
      } else if (method.equals("HEAD")) {
        if (object != null) {
          describe(call, object);
          call.getResponseHeaders().set("Content-Length", String.valueOf(object.bytes().length));
        }
        call.sendResponseHeaders(object == null ? 404 : 200, -1);
      } else if (method.equals("GET")) {
        refuse(call, 404, "NoSuchKey");
      } else {
        refuse(call, 501, "NotImplemented");
      }
    }
  }

  private static String keyOf(String path) {
    return path.replaceFirst("^/?" + BUCKET + "/?", "");
  }

  private void download(HttpExchange call, String key, Stored object) throws IOException {
    int length = object.bytes().length;
    String range = call.getRequestHeaders().getFirst("Range");
    String[] ends = (range == null ? "0-" : range.replace("bytes=", "")).split("-", -1);
    boolean isSuffix = ends[0].isEmpty();
    int start =
        (int) (isSuffix ? Math.max(0, length - Long.parseLong(ends[1])) : Long.parseLong(ends[0]));
    int end =
        isSuffix || ends[1].isEmpty()
            ? length
            : (int) Math.min(length, Long.parseLong(ends[1]) + 1);
    Answer answer = note(new Request("GET", key, start, Math.max(start, end)));
    String expected = call.getRequestHeaders().getFirst("If-Match");
    if (answer == Answer.SLOW_DOWN) {
      refuse(call, 503, "SlowDown");
    } else if (expected != null && !object.tag().contains(expected)) {
      refuse(call, 412, "PreconditionFailed");
    } else if (range != null && start >= end) {
      refuse(call, 416, "InvalidRange");
    } else {
      describe(call, object);
      if (range != null) {
        call.getResponseHeaders()
            .set("Content-Range", "bytes %d-%d/%d".formatted(start, end - 1, length));
      }
      call.sendResponseHeaders(range == null ? 200 : 206, length == 0 ? -1 : end - start);
      if (answer == Answer.CUT) {
        call.getResponseBody().write(object.bytes(), start, Math.min(1000, (end - start) / 2));
        call.getResponseBody().flush();
        throw new IOException("The server closes the connection of a handler that throws");
      }
      call.getResponseBody().write(object.bytes(), start, end - start);
    }
  }

  private void upload(HttpExchange call, String key) throws IOException {
    String source = call.getRequestHeaders().getFirst("x-amz-copy-source");
    if (source != null) {
      put(key, get(keyOf(URLDecoder.decode(source, UTF_8))));
      reply(
          call,
          200,
          "<CopyObjectResult><ETag>%s</ETag></CopyObjectResult>".formatted(objects.get(key).tag()));
      return;
    }
    InputStream body = call.getRequestBody();
    boolean isChunked = call.getRequestHeaders().containsKey("x-amz-decoded-content-length");
    put(key, isChunked ? withoutSignatures(body) : body.readAllBytes());
    body.readAllBytes();
    call.sendResponseHeaders(200, -1);
  }

  /** Each chunk is a line that starts with its size in hexadecimal, the bytes, and a line's end. */
  private static byte[] withoutSignatures(InputStream body) throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    while (true) {
      StringBuilder line = new StringBuilder();
      for (int next = body.read(); next >= 0 && next != '\n'; next = body.read()) {
        line.append((char) next);
      }
      int size = Integer.parseInt(line.toString().split("[;\r]", -1)[0], 16);
      if (size == 0) {
        return content.toByteArray();
      }
      content.write(body.readNBytes(size));
      // To skip would bypass the server's count of the bytes that are left.
      body.readNBytes(2);
    }
  }

  private String list(String query) {
    Map<String, String> given = new HashMap<>();
    for (String pair : query.split("&", -1)) {
      String[] parts = (pair + "=").split("=", -1);
      given.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
    }
    String prefix = given.getOrDefault("prefix", "");
    StringBuilder xml = new StringBuilder("<ListBucketResult><IsTruncated>false</IsTruncated>");
    TreeSet<String> folders = new TreeSet<>();
    objects
        .subMap(prefix, prefix + Character.MAX_VALUE)
        .forEach(
            (key, object) -> {
              int slash = key.indexOf('/', prefix.length());
              if (slash >= 0 && "/".equals(given.get("delimiter"))) {
                folders.add(key.substring(0, slash + 1));
              } else {
                xml.append(
                    "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag><LastModified>2020-01-01T00:00:00Z</LastModified></Contents>"
                        .formatted(escape(key), object.bytes().length, object.tag()));
              }
            });
    for (String folder : folders) {
      xml.append("<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>".formatted(escape(folder)));
    }
    return xml.append("</ListBucketResult>").toString();
  }

  private static String escape(String text) {
    return XmlEscapers.xmlContentEscaper().escape(text);
  }

  private static void describe(HttpExchange call, Stored object) {
    call.getResponseHeaders().set("ETag", object.tag());
    call.getResponseHeaders().set("Last-Modified", "Wed, 01 Jan 2020 00:00:00 GMT");
  }

  private static void refuse(HttpExchange call, int status, String code) throws IOException {
    reply(call, status, "<Error><Code>%s</Code></Error>".formatted(code));
  }

  private static void reply(HttpExchange call, int status, String xml) throws IOException {
    byte[] body = xml.getBytes(UTF_8);
    call.sendResponseHeaders(status, body.length);
    call.getResponseBody().write(body);
  }
}
