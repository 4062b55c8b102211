lutc_add_test(AppTests SOURCES AppTest.cpp ClientTest.cpp CodecTest.cpp HoldersTest.cpp
  LongJobTest.cpp MembersTest.cpp OutputsTest.cpp
  LINK LutcApp)
