lutc_add_test(DataTests SOURCES DataTest.cpp RowsTest.cpp LINK LutcData gmpxx)
lutc_add_test(FileTests SOURCES FilesTest.cpp JsonTest.cpp LINK LutcFiles)
