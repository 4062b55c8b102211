lutc_add_test(AppTests SOURCES AppTest.cpp LINK LutcApp)
