import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/** Prints a zip's entries as read front to back, with their checksums, and by its directory. */
public class CountEntries {
    public static void main(String[] arguments) throws IOException {
        int streamed = 0;
        byte[] buffer = new byte[1 << 16];
        try (var stream = new ZipInputStream(new BufferedInputStream(new FileInputStream(arguments[0])))) {
            for (; stream.getNextEntry() != null; streamed++) {
                while (stream.read(buffer) >= 0) {}
            }
        }
        try (var zip = new ZipFile(arguments[0])) {
            byte[] last = zip.getInputStream(zip.getEntry("metadata.csv")).readAllBytes();
            System.out.println(streamed + " " + zip.size() + " " + new String(last));
        }
    }
}
